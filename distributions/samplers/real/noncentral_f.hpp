#pragma once

#include <cmath>
#include <numbers>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/noncentral_core.hpp"
#include "variate/distributions/primitives/noncentral_laws.hpp"

namespace variate {

/// A noncentral chi-square over a central one, each divided by its degrees of freedom.
struct NoncentralF {
  using BuiltIn = NoncentralF;

  Param dfnum;
  Param dfden;
  Param nonc;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "noncentral_f",
            .params = {{"dfnum", &NoncentralF::dfnum, range::positive_or_infinite,
                        "the numerator's degrees of freedom"},
                       {"dfden", &NoncentralF::dfden, range::positive_or_infinite,
                        "the denominator's degrees of freedom"},
                       {"nonc", &NoncentralF::nonc, range::non_negative,
                        "the numerator's noncentrality"},
                       sampling::method_param(&NoncentralF::method)},
            .summary = "the F statistic where the means differ",
            .support = "above 0",
            .method =
                "a noncentral_chisquare over a gamma, with the factors for small shapes kept as "
                "logarithms",
            .limits =
                "values stop at the dtype's greatest; parameters are refused if over about 1 in "
                "1,000 would",
            .own_bits = own_draws<4>,
            .example = "dfnum=5 dfden=12 nonc=3"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    sampling::require_shape(constraints, "nonc", nonc);
    // A gamma of shape k, over k, is below x with a probability of at most (e x)^k.
    const Value<Real> log_factor = 1 + log_rarity / half_of<Real>(dfden);
    // This much of the numerator is due to nonc, three deviations above its mean.
    const Value<Real> excess = fma(sqrt(nonc.as<Real>()), 6, nonc.as<Real>());
    const Value<Real> log_level = log(1 + excess * 0.5 / half_of<Real>(dfnum));
    const auto most = static_cast<double>(greatest(constraints.dtype()));
    const double log_most = (std::ilogb(most) + 1) * std::numbers::ln2;
    sampling::require_light_tail(constraints, log_level + log_factor <= log_most);
  }

  Spread spread() const {
    const Number shift = nonc.number() / dfnum.number();
    const Number mean = 1 + shift;
    return {mean,
            std::sqrt(2 * (mean + shift) / dfnum.number() + 2 * mean * mean / dfden.number())};
  }

  Law law() const {
    return sampling::noncentral_f_law(sampling::shape_of(dfnum, 0.5),
                                      sampling::shape_of(dfden, 0.5),
                                      sampling::shape_of(nonc, 0.5));
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> upper = half_of<Real>(dfnum).named("upper");
    const Value<Real> lower = half_of<Real>(dfden).named("lower");
    const sampling::NoncentralAttempt<Real> above =
        sampling::attempt_noncentral(upper, nonc.as<Real>(), draws, 5);
    const Value<WordOf<Real>> normal_word = draws[3];
    const sampling::GammaAttempt<Real> below =
        sampling::attempt_gamma(lower, normal_word, draws[4]);

    // Dividing by a shape below 1 might overflow, so that joins the decays in the exponents.
    const Value<Real> log_of_lower = log_of_normal(min(lower, 1));
    const Value<Real> offset =
        ((log_of_lower - log_of_normal(min(upper, 1))) * 0.5).named("offset");
    const Value<Real> upper_rate = (-0.5 / above.shape).named("upper_rate");
    const Value<Real> lower_rate = (0.5 / lower).named("lower_rate");
    const Value<Real> per_upper = (1 / max(upper, 1)).named("per_upper");
    const Value<Real> per_below = (max(lower, 1) / below.value).named("per_below");
    Var<Real> central(above.gamma.value * per_upper * per_below, "central");
    Var<Real> shifted(flush_tiny(flush_tiny(above.shifted * 0.5 * per_upper) * per_below),
                      "shifted");
    if_(min(above.shape, lower) < 1, [&] {
      const Value<Real> exponent = fma(below.decay, lower_rate, offset).named("exponent");
      const Value<Real> central_root = exp(fma(above.gamma.decay, upper_rate, exponent));
      central = flush_tiny(central * central_root * central_root);
      const Value<Real> root = exp(exponent);
      shifted = select(shifted > 0, flush_tiny(shifted * root * root), 0);
    });
    return loan.settle({sampling::keep_positive<Real>(draws.dtype(), central + shifted),
                        above.gamma.accepted && below.accepted});
  }

 private:
  /// -log(`stopped_share`).
  static constexpr double log_rarity = 3 * std::numbers::ln10;

  template <class Real>
  static Value<Real> half_of(const Param& df) {
    return sampling::as_shape(df.as<Real>() * 0.5);
  }
};

}  // namespace variate
