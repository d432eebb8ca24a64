#pragma once

#include <algorithm>
#include <cmath>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/gamma_core.hpp"

namespace variate {

/// The logarithm of a gamma variate, which is finite for shapes at which the variate underflows.
/// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
struct LogGamma {
  using BuiltIn = LogGamma;

  Param shape;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "log_gamma",
            .params = {{"shape", &LogGamma::shape, range::non_negative, "that of the gamma"},
                       sampling::method_param(&LogGamma::method)},
            .summary = "the logarithm of a gamma, also where that would underflow",
            .support = "all numbers, and -inf where they are beyond the dtype or the shape is 0",
            .method =
                "Marsaglia and Tsang (2000), with the factor for a small shape kept as a logarithm",
            .limits = "reaches down to about -22 / shape; -44 / shape in f64",
            .own_bits = own_draws<2>,
            .yields_infinity = true,
            .example = "shape=0.5"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    sampling::require_shape(constraints, "shape", shape);
    // In a wider dtype, only a shape that is about to underflow gives -inf, which is its limit.
    if (constraints.dtype() == DType::f16) {
      constraints.require_reach([&] {
        // With room for the logarithm of the other factor.
        const Value<double> reach = (exponential_reach(DType::f16) + 1) / shape.as<double>() + 1000;
        return select(shape.as<Real>() > 0, reach, 0);
      });
    }
  }

  Spread spread() const { return {std::log1p(shape.number()), 1 / std::sqrt(shape.number() + 1)}; }

  Law law() const {
    if (shape.number() == 0) {
      return Law::constant(-range::infinity);
    }
    return Law::from_standard_form(sampling::log_gamma_form(sampling::shape_of(shape)))
        .scaled(sampling::exact_log(std::max(sampling::real_of(shape), 1.0)), 1);
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const sampling::GammaAttempt<Real> attempt =
        sampling::attempt_gamma(shape.as<Real>(), draws[0], draws[1]);
    const Value<Real> rate = (1 / max(shape.as<Real>(), least_kept<Real>)).named("rate");
    const Value<Real> x = fma(-attempt.decay, rate, log_of_normal(attempt.value));
    const Value<Real> value = select(shape.as<Real>() == 0, -range::infinity, x);
    const auto smooth = [&] { return attempt.logarithm(sampling::as_shape(shape.as<Real>())); };
    return loan.settle({differentiated_as(value, smooth), attempt.accepted});
  }
};

}  // namespace variate
