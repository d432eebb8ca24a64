#include "variate/ir/passes/bounds_checks.hpp"

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::ir {
namespace {

/// An index for `outside_axis` is this byte, a byte for the axis, and a signed coordinate.
constexpr u64 axis_tag = 0xa5;
constexpr int coordinate_bits = 48;

bool is_access(Op op) {
  return op == Op::load || op == Op::store || op == Op::atomic || uses_shared_array(op);
}

Value<u64> size_of_array(const Program& program, const Instruction& access) {
  if (uses_shared_array(access.op)) {
    return program.shared[access.immediate].size;
  }
  return Value<u64>(Builder::current(access.where)
                        .add({.op = Op::buffer_size,
                              .type = {DType::u64},
                              .immediate = access.immediate,
                              .where = access.where}));
}

/// The first invocation to fail claims the report.
void report(u64 buffer, u32 number, Value<u64> index, SourceLine where) {
  Builder& builder = Builder::current(where);
  const auto word = [](u64 place) { return Value<u64>(place).any(); };
  const AnyValue old =
      builder.add({.op = Op::atomic,
                   .type = {DType::u32},
                   .immediate = buffer,
                   .where = where,
                   .atomic = Atomic::compare_exchange},
                  std::array{word(0), Value<u32>(number + 1).any(), Value<u32>(0).any()});
  if_(Value<u32>(old) == 0, [&] {
    const Instruction store{.op = Op::store, .immediate = buffer, .where = where};
    builder.add(store, std::array{word(1), cast<u32>(index).any()});
    builder.add(store, std::array{word(2), cast<u32>(index >> 32).any()});
  });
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
    if (access.op == Op::select) {  // As a plain one, an index check stays.
      return Builder::current(access.where)
          .add({.op = Op::select, .type = access.type, .where = access.where}, operands);
    }
    if (!is_access(access.op)) {
      return std::nullopt;
    }
    const SourceLine where = access.where;
    const bool yields = access.type != Type::none();
    const u64 width = yields ? access.type.width : operands[1].type().width;
    const Value<u64> index(change_type(Op::convert, DType::u64, operands[0], where));
    const Value<u64> size = size_of_array(program, access);
    const AnyValue result =
        yields ? declare_local(zero(access.type, where), "", where) : AnyValue();
    const auto perform = [&] {
      const AnyValue value = Builder::current(where).add(access, operands);
      if (yields) {
        write_local(result, value, where);
      }
    };
    if_(index < size && size - index >= width, perform,
        [&] { report(program.parameters.size(), accesses.size(), max(index, size), where); });
    accesses.push_back(access);
    return yields ? read_local(result, where) : AnyValue();
  };
  Program checked = rewrite(program, header, guard);
  return {std::move(checked), std::move(accesses)};
}

Value<u64> outside_axis(std::size_t axis, Value<u64> coordinate) {
  return (coordinate & ((u64{1} << coordinate_bits) - 1)) |
         ((axis_tag << 8 | axis) << coordinate_bits);
}

KernelError out_of_range(const Program& program, const Instruction& access, u64 index, u64 size) {
  if (index >> (coordinate_bits + 8) == axis_tag) {
    constexpr int unused = 64 - coordinate_bits;
    return {access.where,
            fmt::format("{} at index {} is outside axis {} of the tensor {}; guard it with if_",
                        info(access.op).name, static_cast<i64>(index << unused) >> unused,
                        index >> coordinate_bits & 0xff,
                        in_quotes(program.parameters[access.immediate].name))};
  }
  if (uses_shared_array(access.op)) {
    return {access.where,
            fmt::format("index {} is outside the shared array {} of {} elements; guard it with if_",
                        index, in_quotes(program.shared[access.immediate].name), size)};
  }
  return {access.where,
          fmt::format("{} at index {} is outside the buffer {} of {} elements; guard it with if_, "
                      "as launches are rounded up to whole workgroups",
                      info(access.op).name, index,
                      in_quotes(program.parameters[access.immediate].name), size)};
}

}  // namespace variate::ir
