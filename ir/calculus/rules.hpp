#pragma once

#include <functional>
#include <vector>

#include "variate/ir/front/value.hpp"

namespace variate {

// These tell how a value is differentiated, where the code that computes it does not. Each returns
// its value unchanged, and traces nothing unless a derivative is being taken.

/// A value's partial derivative with respect to one of its inputs.
struct Slope {
  AnyOperand input;
  AnyOperand slope;
};

namespace ir {

/// Internal: the functions below without their types.
AnyValue any_differentiated_as(AnyValue value, const std::function<AnyValue()>& stand_in);
AnyValue any_with_slopes(AnyValue value, const std::function<std::vector<Slope>()>& slopes);

/// Internal: a value that counts as depending on no parameter.
AnyValue held(AnyValue value);

}  // namespace ir

/// `value`, whose derivatives are those of what `stand_in()` returns. Use it where the value is
/// computed with bits or clamps, and a plain formula says the same.
template <class T, class Function>
Value<T> differentiated_as(Value<T> value, const Function& stand_in) {
  return Value<T>(ir::any_differentiated_as(value.any(), [&] { return stand_in().any(); }));
}

/// `value`, whose first derivatives are those that `slopes()` returns. It has no second ones.
template <class T>
Value<T> with_slopes(Value<T> value, const std::function<std::vector<Slope>()>& slopes) {
  return Value<T>(ir::any_with_slopes(value.any(), slopes));
}

/// Promises that nothing jumps where this condition changes, so that it biases no derivative.
inline Value<bool> continuous(Value<bool> condition) {
  return Value<bool>(ir::held(condition.any()));
}

}  // namespace variate
