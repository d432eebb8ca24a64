#include "variate/ir/math/elementwise.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"

namespace variate::ir {
namespace {

/// A literal converts as it does beside an operator: a float never becomes an integer, and an
/// integer must fit.
AnyValue convert_literal(std::string_view name, DType to, AnyValue number, SourceLine where) {
  const DType from = number.type().scalar;
  const u64 bits = constant_bits(number, where).value();
  if (!is_float(from)) {
    return is_signed(from) ? literal(to, sign_extend(from, bits), where) : literal(to, bits, where);
  }
  if (!is_float(to)) {
    throw KernelError(where, fmt::format("{} is given {} and a floating-point number; cast the {} "
                                         "to a float type first",
                                         name, dtype_text(to), dtype_text(to)));
  }
  return change_type(Op::convert, to, number, where);
}

/// The element `k` of a line, or a scalar, which stands for every element.
template <class Real>
Operand<Real> element(AnyValue x, int k, SourceLine where) {
  return {Value<Real>(x.type().is_line() ? extract(x, k, where) : x, where), where};
}

/// Calls the function's overload for each element, and rounds to the result's dtype.
template <class Function, class... Wide>
AnyValue map_elements(const Function& function, Type result, SourceLine where, Wide... wide) {
  std::vector<AnyValue> elements;
  elements.reserve(result.width);
  for (int k = 0; k < result.width; ++k) {
    elements.push_back(result.scalar == DType::f64
                           ? function.of_f64(element<double>(wide, k, where)...).any()
                           : function.of_f32(element<float>(wide, k, where)...).any());
  }
  return change_type(Op::convert, result.scalar, make_line(elements, where), where);
}

}  // namespace

std::vector<AnyValue> of_one_dtype(std::string_view name,
                                   std::initializer_list<MathOperand> operands, SourceLine where) {
  const auto* first = std::ranges::find(operands, false, &MathOperand::is_literal);
  const DType dtype = first->value.type().scalar;
  // A handle that is unset or out of scope is reported as that, and not by its dtype.
  for (const MathOperand& operand : operands) {
    Builder::current(where).resolve(operand.value, where);
  }
  std::vector<AnyValue> values;
  values.reserve(operands.size());
  for (const auto& [value, is_literal] : operands) {
    if (!is_literal && value.type().scalar != dtype) {
      throw KernelError(where,
                        fmt::format("{} is given {} and {}; cast one to the other's dtype", name,
                                    dtype_text(dtype), dtype_text(value.type().scalar)));
    }
    values.push_back(is_literal ? convert_literal(name, dtype, value, where) : value);
  }
  return values;
}

AnyValue widen_floats(std::string_view name, AnyValue x, SourceLine where) {
  const DType dtype = of_one_dtype(name, {{x}}, where)[0].type().scalar;
  if (!is_float(dtype)) {
    throw KernelError(where, fmt::format("{} takes floats, and this value is {}; cast it to {} or "
                                         "{} first",
                                         name, dtype_text(dtype), dtype_text(DType::f32),
                                         dtype_text(DType::f64)));
  }
  return size_of(dtype) < 4 ? change_type(Op::convert, DType::f32, x, where) : x;
}

AnyValue apply_math(const UnaryMath& function, MathOperand x, SourceLine where) {
  return map_elements(function, x.value.type(), where, widen_floats(function.name, x.value, where));
}

AnyValue apply_math(const BinaryMath& function, MathOperand x, MathOperand y, SourceLine where) {
  const std::vector<AnyValue> values = of_one_dtype(function.name, {x, y}, where);
  const AnyValue first = widen_floats(function.name, values[0], where);
  const AnyValue second = widen_floats(function.name, values[1], where);
  // The sum is dead code. It brings arithmetic's rule for the sizes of lines, and its error.
  const int width = apply(Op::add, {first, second}, where).type().width;
  return map_elements(function, {values[0].type().scalar, width}, where, first, second);
}

}  // namespace variate::ir
