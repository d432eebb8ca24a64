#include "variate/ir/front/grid.hpp"

#include "variate/ir/build/builder.hpp"

namespace variate {
namespace {

Value<u32> index(ir::Op op, SourceLine where) {
  return Value<u32>(
      ir::Builder::current(where).add({.op = op, .type = {DType::u32}, .where = where}));
}

/// One coordinate of a flat index in a box of `width` x `height` x any depth.
Value<u32> coordinate(Value<u32> flat, Axis axis, Value<u32> width, Value<u32> height) {
  if (axis == Axis::x) {
    return flat % width;
  }
  return axis == Axis::y ? flat / width % height : flat / width / height;
}

}  // namespace

Value<u64> global_index(SourceLine where) {
  const Value<u64> first = cast<u64>(workgroup_index(where)) * workgroup_size(where);
  return (first + cast<u64>(local_index(where))).named("global_index");
}

Value<u32> workgroup_index(SourceLine where) {
  return index(ir::Op::workgroup_index, where);
}

Value<u32> local_index(SourceLine where) {
  return index(ir::Op::local_index, where);
}

int workgroup_size(SourceLine where) {
  return ir::Builder::current(where).program().workgroup_size;
}

Value<u64> global_index(Axis axis, SourceLine where) {
  const Value<u64> first = cast<u64>(workgroup_index(axis, where)) * workgroup_size(axis, where);
  return first + cast<u64>(local_index(axis, where));
}

Value<u32> workgroup_index(Axis axis, SourceLine where) {
  ir::Builder::current(where).note_grid_use({axis, where});
  return coordinate(workgroup_index(where), axis, workgroup_count(Axis::x, where),
                    workgroup_count(Axis::y, where));
}

Value<u32> local_index(Axis axis, SourceLine where) {
  // The flat index itself, where it will do, keeps a CPU's accesses contiguous.
  if (workgroup_size(axis, where) == workgroup_size(where)) {
    return local_index(where);
  }
  if (workgroup_size(axis, where) == 1) {
    return 0;
  }
  return coordinate(local_index(where), axis, workgroup_size(Axis::x), workgroup_size(Axis::y));
}

Value<u32> workgroup_count(Axis axis, SourceLine where) {
  ir::Builder& builder = ir::Builder::current(where);
  const u64 number = builder.grid_parameter(axis);
  return Value<u32>(builder.add(
      {.op = ir::Op::argument, .type = {DType::u32}, .immediate = number, .where = where}));
}

int workgroup_size(Axis axis, SourceLine where) {
  return static_cast<int>(ir::Builder::current(where).program().workgroup_shape.along(axis));
}

}  // namespace variate
