#include "variate/ir/front/grid.hpp"

#include "variate/ir/builder.hpp"

namespace variate {
namespace {

Value<u32> index(ir::Op op, SourceLine where) {
  return Value<u32>(
      ir::Builder::current(where).add({.op = op, .type = {DType::u32}, .where = where}));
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

}  // namespace variate
