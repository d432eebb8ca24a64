#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "variate/codegen/legalize/emulation/soft_float.hpp"
#include "variate/codegen/legalize/passes.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/math/float_format.hpp"
#include "variate/ir/math/library_call.hpp"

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

Replacement replace_inexact(const FloatFaults& faults, const ir::Instruction& instruction,
                            Operands operands) {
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

  using X = Value<Real>;

  template <class Body, class... Arguments>
  static auto function(const char* name, const Body& body, const Arguments&... arguments) {
    const std::vector<std::string> inputs = {sizeof...(arguments) == 1 ? "x" : "a", "b"};
    return call({ir::name_with_dtype<Real>(name), inputs}, body, arguments...);
  }

  static Value<Bits> bits(X x) { return bit_cast<Bits>(x); }
  static Value<Bits> magnitude(X x) { return bits(x) & ~Format::sign; }

  static Value<bool> is_number(X x) {
    return function("is_number", [](X y) { return magnitude(y) <= Format::infinity; }, x);
  }

  static Value<bool> compare(const char* name, Op op, X a, X b) {
    const auto body = [op](X left, X right) {
      const Value<bool> native(ir::apply(op, {left.any(), right.any()}, SourceLine::here()));
      return native && is_number(left) && is_number(right);
    };
    return function(name, body, a, b);
  }

  static Value<bool> less(X a, X b) { return compare("less", Op::lt, a, b); }

  static X with_own_sign(Op op, X x) {
    const auto body = [op](X y) {
      const X integer(ir::apply(op, {y.any()}, SourceLine::here()));
      return bit_cast<Real>(bits(integer) | (bits(y) & Format::sign));
    };
    return function(op == Op::floor ? "floor" : "round", body, x);
  }

  static Value<bool> comparison(Op op, X a, X b) {
    if (op == Op::gt || op == Op::ge) {
      return comparison(op == Op::gt ? Op::lt : Op::le, b, a);
    }
    if (op == Op::lt || op == Op::le) {
      return op == Op::lt ? less(a, b) : compare("at_most", Op::le, a, b);
    }
    const Value<bool> equal = compare("equal", Op::eq, a, b);
    return op == Op::eq ? equal : !equal;
  }

  static Replacement replace(Op op, DType result, X a, X b) {
    const auto least = [](X x, X y) { return select(less(y, x), y, x); };
    const auto greatest = [](X x, X y) { return select(less(x, y), y, x); };
    const auto negated = [](X x) { return bit_cast<Real>(bits(x) ^ Format::sign); };
    const auto absolute = [](X x) { return bit_cast<Real>(magnitude(x)); };
    if (result == DType::boolean) {
      return (op == Op::convert ? magnitude(a) != 0 : comparison(op, a, b)).any();
    }
    if (op == Op::min || op == Op::max) {
      return (op == Op::min ? function("min", least, a, b) : function("max", greatest, a, b)).any();
    }
    if (op == Op::neg || op == Op::abs) {
      return (op == Op::neg ? function("negate", negated, a) : function("abs", absolute, a)).any();
    }
    return op == Op::floor || op == Op::round ? Replacement(with_own_sign(op, a).any())
                                              : std::nullopt;
  }

  static AnyValue saturate(DType to, X x) {
    const SourceLine where = SourceLine::here();
    const auto unless = [&](Value<bool> condition, u64 fixed, AnyValue otherwise) {
      return ir::apply(Op::select, {condition.any(), ir::constant(to, fixed, where), otherwise},
                       where);
    };
    const int value_bits = bits_of(to) - (is_signed(to) ? 1 : 0);
    const u64 highest = ir::largest(to);
    const Real end = std::ldexp(Real{1}, value_bits);

    AnyValue result = cast(to, cast(bits_of(to) < 32 ? DType::i32 : to, x));
    result = unless(x >= end, highest, result);
    result = is_signed(to) ? unless(x <= -end, highest + 1, result) : unless(x <= 0, 0, result);
    return unless(!is_number(x), 0, result);
  }

  static AnyValue call_saturate(DType to, X x) {
    const std::string name = fmt::format("{}_to_{}", name_of(dtype_of<Real>()), name_of(to));
    const auto body = [to](Operands inputs) { return saturate(to, X(inputs[0])); };
    return ir::trace_call({name, {"x"}}, std::array{x.any()}, body);
  }

  static Replacement guard(const FloatFaults& faults, const ir::Instruction& instruction,
                           Operands operands) {
    const DType result = instruction.type.scalar;
    if (faults.saturation && instruction.op == Op::convert && is_integer(result)) {
      return call_saturate(result, X(operands[0]));
    }
    return faults.special_values
               ? replace(instruction.op, result, X(operands.front()), X(operands.back()))
               : std::nullopt;
  }
};

Replacement replace_unguarded(const FloatFaults& faults, const ir::Instruction& instruction,
                              Operands operands) {
  if (!ir::is_scalar_operation(instruction.op)) {
    return std::nullopt;
  }
  const DType dtype = operands[0].type().scalar;
  if (dtype == DType::f32) {
    return ByBits<float>::guard(faults, instruction, operands);
  }
  return dtype == DType::f64 ? ByBits<double>::guard(faults, instruction, operands) : std::nullopt;
}

}  // namespace

ir::Program correct_rounding(const ir::Program& program, const FloatFaults& faults) {
  return ir::rewrite(program, std::bind_front(replace_inexact, faults));
}

ir::Program guard_special_values(const ir::Program& program, const FloatFaults& faults) {
  return ir::rewrite(program, std::bind_front(replace_unguarded, faults));
}

}  // namespace variate::codegen
