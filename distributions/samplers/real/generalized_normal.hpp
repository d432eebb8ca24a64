#pragma once

#include <algorithm>
#include <cmath>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/gamma_core.hpp"

namespace variate {

/// |z|^p is a gamma of shape 1 / p. Its root is taken in logarithms, so it does not underflow for a
/// large p, and an infinite p leaves a uniform.
struct GeneralizedNormal {
  using BuiltIn = GeneralizedNormal;

  Param p;
  Param loc = 0;
  Param scale = 1;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "generalized_normal",
            .params = {{"p", &GeneralizedNormal::p, range::positive_or_infinite,
                        "the density is proportional to exp(-abs(z)^p)"},
                       {"loc", &GeneralizedNormal::loc, range::finite, "the mean"},
                       {"scale", &GeneralizedNormal::scale, range::non_negative,
                        "a value is loc + scale * z"},
                       sampling::method_param(&GeneralizedNormal::method)},
            .summary = "a Laplace at p = 1, a normal at 2, and a uniform at infinity",
            .support = "all numbers; within a scale of loc for an infinite p",
            .method = "a root of a gamma, with a random sign",
            .limits = "p is at least 0.05, or 0.008 in f64",
            .own_bits = own_draws<2>,
            .example = "p=1.5"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    // For a smaller p the greatest z would overflow.
    const double least_p = sizeof(Real) == 4 ? 0.05 : 0.008;
    sampling::require_computable(constraints, "p", p.as<Real>() >= least_p);
    constraints.require_reach([&] {
      const Value<double> shape = shape_of<double>();
      const Value<double> gamma = sampling::gamma_reach(constraints.dtype(), shape);
      // The slack is for the gamma's rounding, which the power magnifies.
      const Value<double> reach = exp(log_of_normal(gamma * sampling::rounding_slack) * shape);
      return abs(loc.as<double>()) + reach * scale.as<double>();
    });
  }

  Spread spread() const {
    const Number shape = std::max<Number>(1 / p.number(), 1);
    return {loc.number(), scale.number() * std::pow(shape, shape)};
  }

  Law law() const {
    const double power = sampling::shape_of(p);
    if (power >= 1) {
      const auto log_density = [=](Value<double> z) { return -pow(abs(z), power); };
      return Law::from_standard_form({.log_density = log_density, .points = {-1, 1}})
          .scaled(sampling::real_of(loc), sampling::real_of(scale));
    }
    // The variable is |z|^p, with the sign of z.
    const auto log_density = [=](Value<double> y) {
      return (1 / power - 1) * log(abs(y)) - abs(y);
    };
    const auto value = [=](Value<double> y) {
      return select(y < 0, -1.0, 1.0) * pow(abs(y), 1 / power);
    };
    return sampling::law_of({.log_density = log_density, .width = 1 / power}, value)
        .scaled(sampling::real_of(loc), sampling::real_of(scale));
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> shape = shape_of<Real>();
    const Value<WordOf<Real>> normal_word = draws[0];
    const sampling::GammaAttempt<Real> gamma =
        sampling::attempt_gamma(shape, normal_word, draws[1]);
    const Value<Real> log_size = fma(log_of_normal(gamma.value), shape, -gamma.decay);
    const Value<Real> size =
        exp(differentiated_as(log_size, [&] { return shape * gamma.logarithm(shape); }));
    // A normal does not read its word's lowest bit.
    const Value<Real> z = select((normal_word & 1) == 0, -size, size).named("z");
    return loan.settle(
        {flush_tiny(fma(flush_tiny(z), scale.as<Real>(), loc.as<Real>())), gamma.accepted});
  }

 private:
  template <class Real>
  Value<Real> shape_of() const {
    return (1 / clamp(p.as<Real>(), 0x1p-10, 0x1p64)).named("shape");
  }
};

}  // namespace variate
