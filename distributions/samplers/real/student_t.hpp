#pragma once

#include <cmath>
#include <numbers>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/folded_word.hpp"

namespace variate {

/// Bailey, "Polar generation of random variates with the t-distribution" (1994), in the form that
/// takes an angle and rejects nothing.
struct StudentT {
  using BuiltIn = StudentT;

  Param df;
  Param method = RealMethod::direct;

  static Description describe() {
    return {
        .name = "student_t",
        .params = {{"df", &StudentT::df, range::positive_or_infinite, "the degrees of freedom"},
                   sampling::method_param(&StudentT::method)},
        .summary = "a bell with heavy tails, from Cauchy's at df = 1 toward the normal",
        .support = "all numbers",
        .method = "Bailey (1994): a radius by its inverse CDF, times the sine of a uniform angle",
        .limits =
            "values stop at the dtype's greatest; parameters are refused if over about 1 in "
            "1,000 would",
        .own_bits = own_draws<2>,
        .example = "df=3"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    const double least = sampling::least_shape(constraints.dtype(), likely_value);
    sampling::require_light_tail(constraints, df.as<Real>() >= least);
  }

  Law law() const { return sampling::student_t_law(sampling::shape_of(df)); }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> freedom =
        min(max(df.as<Real>(), least_kept<Real>), normal_freedom).named("freedom");
    const Value<Real> half_rate = (0.5 / freedom).named("half_rate");
    // The radius is sqrt(df (e^4y - 1)). As sqrt(df (1 - e^-4y)) e^y e^y, it overflows no sooner
    // than the value.
    constexpr Real greatest_y = sizeof(Real) == 4 ? 85 : 700;
    const Value<Real> y = min(standard_exponential(draws[0]) * half_rate, greatest_y).named("y");
    const Value<Real> root = exp(y).named("root");
    const Value<Real> sine =
        sin(sampling::folded_word<Real>(draws[1], std::numbers::pi)).named("sine");
    const Value<Real> t =
        sampling::keep_finite(draws.dtype(), sine * sqrt(-expm1(-4 * y) * freedom) * root * root);
    // Its square is a ratio of gammas.
    return differentiated_as(t, [&] {
      const Value<Real> log_square = 2 * log_of_normal(max(abs(t), 0x1p-40));
      const Value<Real> size =
          exp(0.5 * sampling::as_log_ratio<Real>(log_square, 0.5, freedom * 0.5));
      return sampling::keep_finite(draws.dtype(), select(sine < 0, -size, size));
    });
  }

 private:
  /// Beyond this no float tells the distribution from a normal.
  static constexpr double normal_freedom = 0x1p60;

  static Number likely_value(Number df) {
    return std::sqrt(df * std::expm1(-2 * std::log(sampling::stopped_share) / df));
  }
};

}  // namespace variate
