#pragma once

#include <functional>
#include <span>

#include "variate/ir/front/value.hpp"

namespace variate {

/// A function of one real number, which the host evaluates. One that takes a `Value<double>` is
/// traced, and gives the same bits on every host. One that takes a `double` is called as it is.
class RealFunction {
 public:
  /// Replaces each number by the function's value there.
  using Batch = std::function<void(std::span<double>)>;

  template <class Function>
    requires std::invocable<const Function&, Value<double>> ||
             std::invocable<const Function&, double>
  RealFunction(const Function& function) {
    if constexpr (std::invocable<const Function&, Value<double>>) {
      batch_ = trace(function);
    } else {
      batch_ = [function](std::span<double> numbers) {
        for (double& x : numbers) {
          x = function(x);
        }
      };
    }
  }

  /// For a function that is faster on many numbers at once.
  static RealFunction of_batches(Batch batch);

  /// Internal: both need a DefaultFloatMode.
  void apply(std::span<double> numbers) const { batch_(numbers); }
  /// Internal.
  double at(double x) const;

 private:
  RealFunction() = default;

  static Batch trace(const std::function<Value<double>(Value<double>)>& function);

  Batch batch_;
};

namespace sampling {

/// Internal: the IR's own functions, for the host, since those of C libraries differ.
double exact_exp(double x);
/// Internal.
double exact_log(double x);

}  // namespace sampling
}  // namespace variate
