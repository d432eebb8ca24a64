#include "variate/ir/passes/bounds_checks.hpp"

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

}  // namespace

CheckedProgram add_bounds_checks(const Program& program) {
  Program header = program;
  header.parameters.push_back({"report", DType::u32, Access::read_write});
  std::vector<Instruction> accesses;
  const auto guard = [&](const Instruction& access,
                         std::span<const AnyValue> operands) -> std::optional<AnyValue> {
    if (access.op == Op::select) {  // An index check is kept by making it a plain select.
      return Builder::current(access.where)
          .add({.op = Op::select, .type = access.type, .where = access.where}, operands);
    }
    if (!uses_buffer(access.op) && !uses_shared_array(access.op)) {
      return std::nullopt;
    }
    const SourceLine where = access.where;
    const bool yields = access.type != Type::none();
    const u64 width = yields ? access.type.width : operands[1].type().width;
    const AnyValue index = change_type(Op::convert, DType::u64, operands[0], where);
    const AnyValue size = size_of_array(program, access);
    const AnyValue result =
        yields ? declare_local(zero(access.type, where), "", where) : AnyValue();
    const auto perform = [&] {
      const AnyValue value = Builder::current(where).add(access, operands);
      if (yields) {
        write_local(result, value, where);
      }
    };
    const auto refuse = [&] {
      report(program.parameters.size(), accesses.size(), apply(Op::max, {index, size}, where),
             where);
    };
    const AnyValue room = apply(Op::sub, {size, index}, where);
    const AnyValue starts_inside = apply(Op::lt, {index, size}, where);
    const AnyValue fits = apply(Op::ge, {room, constant(DType::u64, width, where)}, where);
    Builder::current(where).add_if(apply(Op::bit_and, {starts_inside, fits}, where), perform,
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

KernelError out_of_range(const Program& program, const Instruction& access, u64 index, u64 size) {
  const std::string array = in_quotes(program.array_name(access));
  if (index >> (coordinate_bits + 8) == axis_tag) {
    constexpr int unused = 64 - coordinate_bits;
    return {access.where,
            fmt::format("{} at index {} is outside axis {} of the tensor {}; guard it with if_",
                        info(access.op).name, static_cast<i64>(index << unused) >> unused,
                        index >> coordinate_bits & 0xff, array)};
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
