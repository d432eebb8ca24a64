#include "variate/codegen/legalize/passes.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/front/value.hpp"

namespace variate::codegen {
namespace {

using ir::Op;

AnyValue apply(Op op, std::initializer_list<AnyValue> operands) {
  return ir::apply(op, operands, SourceLine::here());
}

AnyValue number(DType dtype, u64 bits) {
  return ir::constant(dtype, bits & ir::all_ones(dtype), SourceLine::here());
}

AnyValue equals(AnyValue x, u64 bits) {
  return apply(Op::eq, {x, number(x.type().scalar, bits)});
}

AnyValue as_unsigned(AnyValue x) {
  return bit_cast(unsigned_like(x.type().scalar), x);
}

/// 1 in place of a divisor on which a device may trap. That gives just what the IR defines.
AnyValue safe_divisor(AnyValue a, AnyValue b) {
  const DType dtype = a.type().scalar;
  AnyValue traps = equals(b, 0);
  if (is_signed(dtype)) {
    const AnyValue is_lowest = equals(a, ir::largest(dtype) + 1);
    traps = apply(Op::bit_or, {traps, apply(Op::bit_and, {is_lowest, equals(b, ~u64{0})})});
  }
  return apply(Op::select, {traps, number(dtype, 1), b});
}

/// Vulkan leaves OpSRem undefined on negative numbers.
AnyValue remainder(AnyValue a, AnyValue divisor) {
  return is_signed(a.type().scalar)
             ? apply(Op::sub, {a, apply(Op::mul, {apply(Op::div, {a, divisor}), divisor})})
             : apply(Op::rem, {a, divisor});
}

AnyValue shift(Op op, AnyValue x, AnyValue count) {
  const DType dtype = x.type().scalar;
  return apply(op, {x, apply(Op::bit_and, {count, number(dtype, bits_of(dtype) - 1)})});
}

AnyValue rotate(AnyValue x, AnyValue count) {
  const AnyValue high = shift(Op::shl, as_unsigned(x), as_unsigned(count));
  const AnyValue low = shift(Op::shr, as_unsigned(x), apply(Op::neg, {as_unsigned(count)}));
  return bit_cast(x.type().scalar, apply(Op::bit_or, {high, low}));
}

AnyValue narrow_mul_hi(AnyValue a, AnyValue b) {
  const DType dtype = a.type().scalar;
  return cast(dtype, (cast<u32>(a) * cast<u32>(b)) >> bits_of(dtype));
}

/// Vulkan counts the bits of 32-bit words alone.
Value<u32> count_bits(Op op, AnyValue x) {
  const int width = bits_of(x.type().scalar);
  const Value<u32> low = cast<u32>(as_unsigned(x));
  if (width <= 32) {
    return op == Op::popcount ? popcount(low) : leading_zeros(low) - (32 - width);
  }
  const Value<u32> high = cast<u32>(bit_cast<u64>(x) >> 32);
  return op == Op::popcount ? popcount(high) + popcount(low)
                            : select(high == 0, 32 + leading_zeros(low), leading_zeros(high));
}

std::optional<AnyValue> lower_integer(Op op, AnyValue a, AnyValue b) {
  const DType dtype = a.type().scalar;
  if (op == Op::div || op == Op::rem) {
    const AnyValue divisor = safe_divisor(a, b);
    return op == Op::div ? apply(Op::div, {a, divisor}) : remainder(a, divisor);
  }
  if (op == Op::shl || op == Op::shr || op == Op::rotl) {
    return op == Op::rotl ? rotate(a, b) : shift(op, a, b);
  }
  if (op == Op::abs) {
    return is_signed(dtype) ? apply(Op::max, {a, apply(Op::neg, {a})}) : a;
  }
  if (op == Op::popcount || op == Op::leading_zeros) {
    return cast(dtype, count_bits(op, a));
  }
  return op == Op::mul_hi && bits_of(dtype) < 32 ? std::optional(narrow_mul_hi(a, b))
                                                 : std::nullopt;
}

/// Mesa 22's RoundEven truncates an f64.
Value<double> round_by_floor(Value<double> x) {
  const Value<double> below = floor(abs(x));
  const Value<double> fraction = abs(x) - below;
  const Value<bool> is_odd = 2 * floor(0.5 * below) != below;
  const Value<double> rounded =
      select(fraction > 0.5 || (fraction == 0.5 && is_odd), below + 1, below);
  return bit_cast<double>(bit_cast<u64>(rounded) | (bit_cast<u64>(x) & (u64{1} << 63)));
}

/// SPIR-V's own min and max leave open which zero they give, and differ from the IR's on NaN.
std::optional<AnyValue> lower_float(Op op, AnyValue a, AnyValue b) {
  if (op == Op::round && a.type().scalar == DType::f64) {
    return round_by_floor(Value<double>(a)).any();
  }
  if (op == Op::min || op == Op::max) {
    return apply(Op::select, {op == Op::min ? apply(Op::lt, {b, a}) : apply(Op::lt, {a, b}), b, a});
  }
  return std::nullopt;
}

/// NVIDIA's driver 580 converts straight to 32 bits if no more are used, and so saturates there.
template <class Real>
AnyValue convert_by_halves(DType to, Value<Real> x) {
  const Value<Real> high = floor(abs(x) * 0x1p-32);
  const Value<u32> low = cast<u32>(abs(x) - high * 0x1p32);
  const Value<u64> magnitude = (cast<u64>(cast<u32>(high)) << 32) | cast<u64>(low);
  return bit_cast(to, (is_signed(to) ? select(x < 0, -magnitude, magnitude) : magnitude).any());
}

std::optional<AnyValue> lower_conversion(DType to, AnyValue x) {
  const DType from = x.type().scalar;
  if (to == DType::boolean) {
    return apply(Op::ne, {x, number(from, 0)});
  }
  if (from == DType::boolean) {
    return apply(Op::select, {x, ir::literal(to, i64{1}, SourceLine::here()), number(to, 0)});
  }
  if (is_float(from) && is_integer(to) && bits_of(to) == 64) {
    return from == DType::f32 ? convert_by_halves(to, Value<float>(x))
                              : convert_by_halves(to, Value<double>(x));
  }
  // Widened in one step, an index does not wrap on NVIDIA's driver 580.
  if (is_integer(to) && bits_of(from) < 32 && bits_of(to) == 64 && is_integer(from)) {
    return cast(to, cast(is_signed(from) ? DType::i32 : DType::u32, x));
  }
  if (is_float(to) && bits_of(from) < 32) {
    return cast(to, cast<i32>(x));
  }
  return std::nullopt;
}

std::optional<AnyValue> lower_instruction(const ir::Instruction& instruction,
                                          std::span<const AnyValue> operands) {
  if (!ir::is_scalar_operation(instruction.op)) {
    return std::nullopt;
  }
  const AnyValue a = operands.front();
  const AnyValue b = operands.back();
  if (instruction.op == Op::convert) {
    return lower_conversion(instruction.type.scalar, a);
  }
  return is_integer(a.type().scalar) ? lower_integer(instruction.op, a, b)
                                     : lower_float(instruction.op, a, b);
}

}  // namespace

ir::Program expand_to_basic_operations(const ir::Program& program) {
  return ir::rewrite(program, lower_instruction);
}

}  // namespace variate::codegen
