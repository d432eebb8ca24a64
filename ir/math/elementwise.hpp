#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "variate/ir/front/value.hpp"

namespace variate {

/// What a math function takes: a Value, a Line, a Var, an element of a buffer or an AnyValue.
template <class X>
concept MathArgument =
    std::same_as<X, AnyValue> || requires(const X& x) { x.read(SourceLine{}).any(); };

/// Any such argument but a single f32 or f64. A line is taken element by element, and a float that
/// is narrower than f32 is computed in f32 and rounded once. An integer is a KernelError.
template <class X>
concept LineHalfOrAny = MathArgument<X> && !Yields<X, Value<float>> && !Yields<X, Value<double>>;

namespace ir {

/// Internal: the handles that arithmetic and a comparison give for two arguments.
template <class X, class Y>
struct MathTypes {
  using Result = decltype(std::declval<const X&>() + std::declval<const Y&>());
  using Mask = decltype(std::declval<const X&>() < std::declval<const Y&>());
};

template <class X, class Y>
  requires std::same_as<X, AnyValue> || std::same_as<Y, AnyValue>
struct MathTypes<X, Y> {
  using Result = AnyValue;
  using Mask = AnyValue;
};

}  // namespace ir

/// What a math function returns: an AnyValue if an argument is one, a Line if an argument is one,
/// and otherwise a Value. It has the arguments' dtype.
template <class X, class Y = X>
using MathResult = typename ir::MathTypes<X, Y>::Result;

/// The same with bools for elements.
template <class X>
using MathMask = typename ir::MathTypes<X, X>::Mask;

namespace ir {

/// Internal: an argument without its type. A C++ number takes the dtype of the other arguments.
struct MathOperand {
  AnyValue value;
  bool is_literal = false;
};

template <class X>
MathOperand math_operand(const X& x, SourceLine where) {
  if constexpr (Scalar<X>) {
    return {constant(dtype_of<X>(), to_bits(x), where), true};
  } else if constexpr (std::same_as<X, AnyValue>) {
    return {x};
  } else {
    return {x.read(where).any()};
  }
}

/// Internal: the operands' values, all of one dtype. At least one must not be a literal. Errors
/// call the function `name`.
std::vector<AnyValue> of_one_dtype(std::string_view name,
                                   std::initializer_list<MathOperand> operands, SourceLine where);

/// Internal: floats as f32 or f64, whichever they are computed in. Throws a KernelError for others.
AnyValue widen_floats(std::string_view name, AnyValue x, SourceLine where);

/// Internal: a function's name, and its overloads for a single f32 and a single f64.
struct UnaryMath {
  std::string_view name;
  Value<float> (*of_f32)(const Operand<float>&);
  Value<double> (*of_f64)(const Operand<double>&);
};

struct BinaryMath {
  std::string_view name;
  Value<float> (*of_f32)(const Operand<float>&, const Operand<float>&);
  Value<double> (*of_f64)(const Operand<double>&, const Operand<double>&);
};

/// Internal: `elementwise` without its types.
AnyValue apply_math(const UnaryMath& function, MathOperand x, SourceLine where);
AnyValue apply_math(const BinaryMath& function, MathOperand x, MathOperand y, SourceLine where);

/// Internal: applies a function to each element, in any float dtype.
template <class X>
MathResult<X> elementwise(const UnaryMath& function, const X& x, SourceLine where) {
  return MathResult<X>(apply_math(function, math_operand(x, where), where));
}

template <class X, class Y>
MathResult<X, Y> elementwise(const BinaryMath& function, const X& x, const Y& y, SourceLine where) {
  const MathOperand first = math_operand(x, where);
  return MathResult<X, Y>(apply_math(function, first, math_operand(y, where), where));
}

}  // namespace ir
}  // namespace variate
