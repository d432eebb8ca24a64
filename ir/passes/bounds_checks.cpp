#include "variate/ir/passes/bounds_checks.hpp"

#include <map>

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/build/record.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::ir {
namespace {

/// An index for `outside_axis` is this byte, a byte for the axis, and a signed coordinate.
constexpr u64 axis_tag = 0xa5;
constexpr int coordinate_bits = 48;

AnyValue size_of_array(const Program& program, const Instruction& access) {
  if (uses_shared_array(access.op)) {
    return constant(DType::u64, program.shared[access.immediate].size, access.where);
  }
  return Builder::current(access.where)
      .add({.op = Op::buffer_size,
            .type = {DType::u64},
            .immediate = access.immediate,
            .where = access.where});
}

/// The first invocation to fail claims the report.
void report(u64 buffer, u32 number, AnyValue index, SourceLine where) {
  Builder& builder = Builder::current(where);
  const auto wide = [&](u64 bits) { return constant(DType::u64, bits, where); };
  const AnyValue unclaimed = constant(DType::u32, 0, where);
  const AnyValue old =
      builder.add({.op = Op::atomic,
                   .type = {DType::u32},
                   .immediate = buffer,
                   .where = where,
                   .atomic = Atomic::compare_exchange},
                  std::array{wide(0), constant(DType::u32, number + 1, where), unclaimed});
  const auto store_index = [&] {
    for (const u64 half : {0, 1}) {
      const AnyValue bits = apply(Op::shr, {index, wide(32 * half)}, where);
      builder.add({.op = Op::store, .immediate = buffer, .where = where},
                  std::array{wide(1 + half), change_type(Op::convert, DType::u32, bits, where)});
    }
  };
  builder.add_if(apply(Op::eq, {old, unclaimed}, where), store_index, [] {}, where);
}

AnyValue zero(Type type, SourceLine where) {
  return make_line(std::vector(type.width, constant(type.scalar, 0, where)), where);
}

AnyValue fits(AnyValue index, u64 width, AnyValue size, SourceLine where) {
  const AnyValue room = apply(Op::sub, {size, index}, where);
  const AnyValue starts_inside = apply(Op::lt, {index, size}, where);
  const AnyValue ends_inside = apply(Op::ge, {room, constant(DType::u64, width, where)}, where);
  return apply(Op::bit_and, {starts_inside, ends_inside}, where);
}

/// An index without the checks of its coordinates, and whether all of those hold.
struct TensorIndex {
  AnyValue plain;
  std::optional<AnyValue> is_inside = {};
};

}  // namespace

CheckedProgram add_bounds_checks(const Program& program, bool trusts_tensors) {
  Program header = program;
  header.parameters.push_back({"report", DType::u32, Access::read_write});
  std::vector<Instruction> accesses;
  // Past its guard an access takes the plain index, in which a back end can still see the stride.
  std::map<ValueId, TensorIndex> tensor_indices;
  const auto tensor_index = [&](AnyValue index, SourceLine where) {
    const auto found = tensor_indices.find(Builder::current(where).resolve(index, where));
    return found == tensor_indices.end() ? TensorIndex{index} : found->second;
  };
  const auto guard = [&](const Instruction& access,
                         std::span<const AnyValue> operands) -> std::optional<AnyValue> {
    const SourceLine where = access.where;
    Builder& builder = Builder::current(where);
    if (access.op == Op::select && access.immediate == index_check) {
      // It is kept by making it a plain select.
      const AnyValue checked =
          builder.add({.op = Op::select, .type = access.type, .where = where}, operands);
      if (!builder.constant_bits(operands[0], where)) {
        const auto [plain, others] = tensor_index(operands[1], where);
        const AnyValue all =
            others ? apply(Op::bit_and, {*others, operands[0]}, where) : operands[0];
        tensor_indices.emplace(builder.resolve(checked, where), TensorIndex{plain, all});
      }
      return checked;
    }
    if (!uses_buffer(access.op) && !uses_shared_array(access.op)) {
      return std::nullopt;
    }
    const bool yields = access.type != Type::none();
    const u64 width = yields ? access.type.width : operands[1].type().width;
    const AnyValue index = change_type(Op::convert, DType::u64, operands[0], where);
    const TensorIndex in_tensor = tensor_index(operands[0], where);
    const AnyValue size = size_of_array(program, access);
    const AnyValue result =
        yields ? declare_local(zero(access.type, where), "", where) : AnyValue();
    const auto perform = [&] {
      std::vector<AnyValue> plain(operands.begin(), operands.end());
      plain[0] = in_tensor.plain;
      const AnyValue value = builder.add(access, plain);
      if (yields) {
        write_local(result, value, where);
      }
    };
    const auto refuse = [&] {
      report(program.parameters.size(), accesses.size(), apply(Op::max, {index, size}, where),
             where);
    };
    const bool is_trusted = trusts_tensors && in_tensor.is_inside;
    builder.add_if(is_trusted ? *in_tensor.is_inside : fits(index, width, size, where), perform,
                   refuse, where);
    accesses.push_back(access);
    return yields ? read_local(result, where) : AnyValue();
  };
  Program checked = rewrite(program, header, guard);
  return {std::move(checked), std::move(accesses)};
}

AnyValue outside_axis(std::size_t axis, AnyValue coordinate, SourceLine where) {
  const AnyValue mask = constant(DType::u64, (u64{1} << coordinate_bits) - 1, where);
  const AnyValue tag = constant(DType::u64, (axis_tag << 8 | axis) << coordinate_bits, where);
  return apply(Op::bit_or, {apply(Op::bit_and, {coordinate, mask}, where), tag}, where);
}

std::optional<std::pair<u64, i64>> axis_and_coordinate(u64 index) {
  if (index >> (coordinate_bits + 8) != axis_tag) {
    return std::nullopt;
  }
  constexpr int unused = 64 - coordinate_bits;
  return std::pair(index >> coordinate_bits & 0xff, static_cast<i64>(index << unused) >> unused);
}

KernelError out_of_range(const Program& program, const Instruction& access, u64 index, u64 size) {
  const std::string array = in_quotes(program.array_name(access));
  if (const auto outside = axis_and_coordinate(index)) {
    return {access.where,
            fmt::format("{} at index {} is outside axis {} of the tensor {}; guard it with if_",
                        info(access.op).name, outside->second, outside->first, array)};
  }
  if (uses_shared_array(access.op)) {
    return {access.where,
            fmt::format("index {} is outside the shared array {} of {} elements; guard it with if_",
                        index, array, size)};
  }
  return {access.where,
          fmt::format("{} at index {} is outside the buffer {} of {} elements; guard it with if_, "
                      "as launches are rounded up to whole workgroups",
                      info(access.op).name, index, array, size)};
}

}  // namespace variate::ir
