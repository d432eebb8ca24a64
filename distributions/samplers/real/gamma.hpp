#pragma once

#include <algorithm>
#include <cmath>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/gamma_core.hpp"

namespace variate {

/// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
struct Gamma {
  using BuiltIn = Gamma;

  Param shape;
  Param scale = 1;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "gamma",
            .params = {{"shape", &Gamma::shape, range::non_negative, "often called k or alpha"},
                       {"scale", &Gamma::scale, range::non_negative, "1 / rate"},
                       sampling::method_param(&Gamma::method)},
            .summary = "waiting times, and sums of exponentials",
            .support = "above 0, unless a parameter is 0",
            .method = "Marsaglia and Tsang (2000)",
            .limits =
                "values stop at the least normal number, or at 2^-24 in f16; log_gamma goes on "
                "below it",
            .own_bits = own_draws<2>,
            .example = "shape=2.5 scale=2"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    sampling::require_shape(constraints, "shape", shape);
    sampling::require_shape(constraints, "scale", scale);
    constraints.require_reach([&] {
      return sampling::gamma_reach(constraints.dtype(), shape.as<double>()) *
             sampling::rounding_slack * scale.as<double>();
    });
    const Value<bool> underflows = scale.as<Real>() == 0 && scale.ceiling<Real>() > 0;
    // Only the host can tell whether the values would underflow as well.
    const Value<bool> is_large = constraints.is_on_host()
                                     ? shape.as<double>() * scale.ceiling<double>() >
                                           least_kept<Real> * most_beside_underflow
                                     : shape.ceiling<Real>() > most_beside_underflow;
    constraints.require(
        !(underflows && is_large),
        "scale = {scale} is too small for {real}; sample with a scale of 1, and multiply by it");
  }

  Spread spread() const {
    return {(shape.number() + 1) * scale.number(), std::sqrt(shape.number() + 1) * scale.number()};
  }

  Law law() const {
    if (shape.number() == 0 || scale.number() == 0) {
      return Law::constant(0);
    }
    const double factor = std::max(sampling::real_of(shape), 1.0) * sampling::real_of(scale);
    return sampling::law_of(sampling::log_gamma_form(sampling::shape_of(shape)),
                            [=](Value<double> y) { return sampling::exp_times(y, factor); });
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> k = shape.as<Real>();
    const sampling::GammaAttempt<Real> attempt = sampling::attempt_gamma(k, draws[0], draws[1]);
    const Value<Real> half_rate = (-0.5 / k).named("half_rate");
    Var<Real> x(attempt.value * scale.as<Real>(), "x");
    if_(k < 1, [&] {
      // In two factors, since a large scale may make up for one that would underflow.
      const Value<Real> root = flush_tiny(exp(attempt.decay * half_rate));
      x = x * root * root;
    });
    const Value<Real> least = least_positive(draws.dtype());
    const Value<bool> is_degenerate = k == 0 || scale.as<Real>() == 0;
    const Value<Real> value = max(x, select(is_degenerate, 0, least).named("least"));
    const auto smooth = [&] {
      return exp(attempt.logarithm(sampling::as_shape(k))) * scale.as<Real>();
    };
    return loan.settle({differentiated_as(value, smooth), attempt.accepted});
  }

 private:
  /// A scale that underflows is read as 0, which is wrong beside a shape that is larger than this.
  static constexpr double most_beside_underflow = 0x1p15;
};

}  // namespace variate
