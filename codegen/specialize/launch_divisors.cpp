#include "variate/codegen/specialize/launch_divisors.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/core/evaluate.hpp"
#include "variate/ir/front/value.hpp"

namespace variate::codegen {
namespace {

using ir::Op;
using ir::ValueId;

/// These bound the host's work in a launch.
constexpr int most_operations = 16;
constexpr std::size_t most_divisors = 16;
/// With more, the reciprocals might not fit in the 511 slots of a GPU, where a buffer takes two.
constexpr std::size_t most_parameters = 511 / 2 - most_divisors;

std::optional<LaunchValue> launch_value(const ir::Function& kernel, ValueId id, int& budget) {
  const ir::Instruction& value = kernel[id];
  const bool is_given =
      value.op == Op::constant || value.op == Op::argument || value.op == Op::buffer_size;
  if (--budget < 0 || !is_integer(value.type.scalar) ||
      (!is_given && !ir::is_scalar_operation(value.op))) {
    return std::nullopt;
  }
  LaunchValue result{value.op, value.type.scalar, value.immediate, {}};
  for (const ValueId operand : value.operands) {
    std::optional<LaunchValue> part = launch_value(kernel, operand, budget);
    if (!part) {
      return std::nullopt;
    }
    result.operands.push_back(*std::move(part));
  }
  return result;
}

struct KernelReciprocal {
  AnyValue multiplier;
  AnyValue shift;

  AnyValue divide_unsigned(AnyValue x) const {
    const AnyValue high = mul_hi(x, multiplier);
    const AnyValue first_shift = min(shift, 1);
    return (high + ((x - high) >> first_shift)) >> (shift - first_shift);
  }

  AnyValue divide(AnyValue x, AnyValue divisor) const {
    const DType dtype = x.type().scalar;
    const AnyValue magnitude = cast(dtype, divide_unsigned(cast(unsigned_like(dtype), abs(x))));
    return is_signed(dtype) ? select((x ^ divisor) < 0, -magnitude, magnitude) : magnitude;
  }
};

}  // namespace

u64 LaunchValue::evaluate(const std::function<u64(std::size_t)>& argument) const {
  if (operands.empty()) {
    return op == Op::constant ? immediate : argument(immediate);
  }
  const u64 second = operands.size() > 1 ? operands[1].evaluate(argument) : 0;
  return ir::evaluate(op, dtype, operands[0].dtype, {operands[0].evaluate(argument), second});
}

Reciprocal::Reciprocal(DType dtype, u64 divisor) {
  __extension__ using Wide = unsigned __int128;
  // The IR defines x / 0 as x.
  const u64 magnitude = std::max<u64>(ir::evaluate(Op::abs, dtype, dtype, {divisor}), 1);
  shift = std::bit_width(magnitude - 1);
  multiplier =
      static_cast<u64>((((Wide{1} << shift) - magnitude) << bits_of(dtype)) / magnitude) + 1;
}

ir::Program divide_by_multiplying(const ir::Program& program, std::vector<LaunchValue>& divisors) {
  if (program.parameters.size() > most_parameters) {
    return program;
  }
  std::map<ValueId, KernelReciprocal> reciprocals;
  const auto rule = [&](ValueId id, std::span<const AnyValue> values) -> std::optional<AnyValue> {
    const ir::Instruction& old = program.kernel[id];
    const DType dtype = old.type.scalar;
    if ((old.op != Op::div && old.op != Op::rem) || !is_integer(dtype) || size_of(dtype) < 4) {
      return std::nullopt;
    }
    const ValueId by = old.operands[1];
    if (!reciprocals.contains(by)) {
      int budget = most_operations;
      std::optional<LaunchValue> divisor = launch_value(program.kernel, by, budget);
      // Compilers see to a constant themselves.
      if (!divisor || divisor->op == Op::constant || divisors.size() == most_divisors) {
        return std::nullopt;
      }
      divisors.push_back(*std::move(divisor));
      reciprocals[by] = {ir::declare_argument("multiplier", unsigned_like(dtype)),
                         ir::declare_argument("shift", unsigned_like(dtype))};
    }
    const AnyValue x = values[old.operands[0]];
    const AnyValue quotient = reciprocals[by].divide(x, values[by]);
    return old.op == Op::div ? quotient : x - quotient * select(values[by] == 0, 1, values[by]);
  };
  return ir::rewrite_kernel(program, rule);
}

}  // namespace variate::codegen
