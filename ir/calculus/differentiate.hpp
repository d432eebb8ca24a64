#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "variate/ir/core/any_value.hpp"

namespace variate::ir {

/// Internal, like all of this header: a value with its derivative, which is nothing where it is 0
/// or the value is not a float.
struct Dual {
  AnyValue value;
  std::optional<AnyValue> slope = {};
};

/// Says what the code that is differentiated takes from outside. All the rest counts as random.
class Inputs {
 public:
  explicit Inputs(u64 serial) : serial_(serial) {}

  /// The value with respect to which the derivative is taken.
  AnyValue variable(AnyValue value) const;
  /// Any other value that is not random.
  static AnyValue fixed(AnyValue value);

 private:
  u64 serial_;
};

/// Traces `body` with the derivatives of its results, in forward mode. They may nest. Throws a
/// KernelError if a result has no unbiased derivative, as dependence.hpp explains.
std::vector<Dual> differentiate(const std::function<std::vector<AnyValue>(const Inputs&)>& body);

}  // namespace variate::ir
