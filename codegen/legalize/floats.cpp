#include "variate/codegen/legalize/floats.hpp"

#include <cmath>

#include "variate/codegen/legalize/fma.hpp"
#include "variate/codegen/legalize/soft_float.hpp"
#include "variate/ir/math/float_format.hpp"
#include "variate/ir/rewrite.hpp"

namespace variate::codegen {
namespace {

using ir::Op;
using Operands = std::span<const AnyValue>;
using Replacement = std::optional<AnyValue>;

template <class Real>
Replacement round_correctly(Op op, Operands operands, const Inexact& inexact) {
  const auto operand = [&](int k) { return Value<Real>(operands[k]); };
  if (op == Op::fma && inexact.fma) {
    return soft_fma(operand(0), operand(1), operand(2)).any();
  }
  if (op == Op::div && inexact.divide) {
    return soft_divide(operand(0), operand(1)).any();
  }
  if (op == Op::sqrt && inexact.sqrt) {
    return soft_sqrt(operand(0)).any();
  }
  if (op == Op::convert && inexact.from_integer) {
    const DType from = operands[0].type().scalar;
    if (is_integer(from) && bits_of(from) > std::numeric_limits<Real>::digits) {
      return soft_from_integer<Real>(operands[0]).any();
    }
  }
  return std::nullopt;
}

Replacement mend_rounding(const ir::Instruction& instruction, Operands operands,
                          const FloatFaults& faults) {
  if (instruction.type.scalar == DType::f64) {
    return round_correctly<double>(instruction.op, operands, faults.f64);
  }
  if (instruction.type.scalar != DType::f32) {
    return std::nullopt;
  }
  if (instruction.op == Op::fma && faults.f32.fma && faults.has_f64) {
    using Real = Value<float>;
    return fma_through_f64(Real(operands[0]), Real(operands[1]), Real(operands[2])).any();
  }
  return round_correctly<float>(instruction.op, operands, faults.f32);
}

/// Operations on one float type that treat NaN and the sign of zero by the bits.
template <class Real>
struct ByBits {
  using Format = ir::FloatFormat<Real>;
  using Bits = typename Format::Bits;

  static Value<Bits> bits(AnyValue x) { return bit_cast<Bits>(x); }
  static AnyValue real(Value<Bits> x) { return bit_cast<Real>(x).any(); }
  static Value<Bits> magnitude(AnyValue x) { return bits(x) & ~Format::sign; }
  static Value<bool> is_number(AnyValue x) { return magnitude(x) <= Format::infinity; }

  static Value<bool> compare(Op op, AnyValue a, AnyValue b) {
    return Value<bool>(ir::apply(op, {a, b}, SourceLine::here())) && is_number(a) && is_number(b);
  }

  static Replacement replace(Op op, DType result, Operands operands) {
    const AnyValue a = operands.front();
    const AnyValue b = operands.back();
    switch (op) {
      case Op::eq:
      case Op::lt:
      case Op::le:
      case Op::gt:
      case Op::ge: return compare(op, a, b).any();
      case Op::ne: return (!compare(Op::eq, a, b)).any();
      case Op::min: return real(select(compare(Op::lt, b, a), bits(b), bits(a)));
      case Op::max: return real(select(compare(Op::lt, a, b), bits(b), bits(a)));
      case Op::neg: return real(bits(a) ^ Format::sign);
      case Op::abs: return real(magnitude(a));
      case Op::floor:
      case Op::round:
        return real(bits(ir::apply(op, {a}, SourceLine::here())) | (bits(a) & Format::sign));
      case Op::convert:
        return result == DType::boolean ? Replacement((magnitude(a) != 0).any()) : std::nullopt;
      default: return std::nullopt;
    }
  }

  static AnyValue saturate(DType to, Value<Real> x) {
    const SourceLine where = SourceLine::here();
    const auto choose = [&](Value<bool> condition, u64 fixed, AnyValue otherwise) {
      return ir::apply(Op::select, {condition.any(), ir::constant(to, fixed, where), otherwise},
                       where);
    };
    const int value_bits = bits_of(to) - (is_signed(to) ? 1 : 0);
    const u64 highest = ~u64{0} >> (64 - value_bits);
    const Real end = std::ldexp(Real{1}, value_bits);

    AnyValue result = cast(to, cast(bits_of(to) < 32 ? DType::i32 : to, x));
    result = choose(x >= end, highest, result);
    result = is_signed(to) ? choose(x <= -end, highest + 1, result) : choose(x <= 0, 0, result);
    return choose(!is_number(x.any()), 0, result);
  }

  static Replacement mend(const ir::Instruction& instruction, Operands operands,
                          const FloatFaults& faults) {
    const DType result = instruction.type.scalar;
    if (faults.saturation && instruction.op == Op::convert && is_integer(result)) {
      return saturate(result, Value<Real>(operands[0]));
    }
    return faults.special_values ? replace(instruction.op, result, operands) : std::nullopt;
  }
};

Replacement mend_special_values(const ir::Instruction& instruction, Operands operands,
                                const FloatFaults& faults) {
  if (!ir::is_scalar_operation(instruction.op)) {
    return std::nullopt;
  }
  switch (operands[0].type().scalar) {
    case DType::f32: return ByBits<float>::mend(instruction, operands, faults);
    case DType::f64: return ByBits<double>::mend(instruction, operands, faults);
    default: return std::nullopt;
  }
}

}  // namespace

ir::Program legalize_floats(const ir::Program& program, const FloatFaults& faults) {
  const FloatFaults mended =
      program.math == Math::fast ? FloatFaults{.saturation = faults.saturation} : faults;
  // In this order, since the fma through f64 compares floats too.
  const ir::Program rounded =
      ir::rewrite(program, [&](const ir::Instruction& instruction, Operands operands) {
        return mend_rounding(instruction, operands, mended);
      });
  return ir::rewrite(rounded, [&](const ir::Instruction& instruction, Operands operands) {
    return mend_special_values(instruction, operands, mended);
  });
}

}  // namespace variate::codegen
