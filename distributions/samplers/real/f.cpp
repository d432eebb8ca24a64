#include "variate/distributions/samplers/real/f.hpp"

#include <algorithm>
#include <cmath>

#include "variate/distributions/primitives/bounds.hpp"
#include "variate/distributions/primitives/gamma_core.hpp"

namespace variate {
namespace {

/// A gamma of shape k is below x with a probability of about x^k / k!, and a shape above 1 only
/// makes the ratio's tail lighter.
Number likely_value(Number dfden) {
  const Number k = std::min(dfden / 2, Number{1});
  return k * std::pow(stopped_share * std::tgamma(k + 1), -1 / k);
}

}  // namespace

Description F::describe() {
  return {.name = "f",
          .params = {{"dfnum", &F::dfnum, range::positive_or_infinite,
                      "the numerator's degrees of freedom"},
                     {"dfden", &F::dfden, range::positive_or_infinite,
                      "the denominator's degrees of freedom"}},
          .summary = "the ratio of two estimates of one variance",
          .support = "above 0",
          .method = "the ratio of two gammas, with the factors for small shapes kept as logarithms",
          .limits =
              "values stop at the dtype's greatest; parameters are refused if over about 1 in "
              "1,000 would",
          .own_bits = own_draws<4>,
          .example = "dfnum=5 dfden=12"};
}

void F::check(DType dtype) const {
  require_reach(dtype, likely_value(dfden.number()));
}

Spread F::spread() const {
  return {1, std::sqrt(2 / dfnum.number() + 2 / dfden.number())};
}

template <class Real>
Value<bool> F::is_valid(DType dtype) const {
  return dfden.as<Real>() >= least_shape(dtype, likely_value);
}

template <class Real>
Attempt F::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  const Value<Real> upper = as_shape(dfnum.as<Real>() * 0.5).named("upper");
  const Value<Real> lower = as_shape(dfden.as<Real>() * 0.5).named("lower");
  const GammaAttempt<Real> above = attempt_gamma(upper, draws[0], draws[1]);
  const GammaAttempt<Real> below = attempt_gamma(lower, draws[2], draws[3]);

  // Dividing by a shape below 1 might overflow, so that joins the decays in the exponent.
  const Value<Real> offset =
      ((log_of_normal(min(lower, 1)) - log_of_normal(min(upper, 1))) * 0.5).named("offset");
  const Value<Real> upper_rate = (-0.5 / upper).named("upper_rate");
  const Value<Real> lower_rate = (0.5 / lower).named("lower_rate");
  Var<Real> x(above.value * (1 / max(upper, 1)) / (below.value * (1 / max(lower, 1))), "x");
  if_(min(upper, lower) < 1, [&] {
    const Value<Real> root =
        exp(fma(above.decay, upper_rate, fma(below.decay, lower_rate, offset)));
    x = x * root * root;
  });
  return loan.settle({keep_positive<Real>(draws.dtype(), x), above.accepted && below.accepted});
}

template Value<bool> F::is_valid<float>(DType) const;
template Value<bool> F::is_valid<double>(DType) const;
template Attempt F::operator()(const Draws<float>&) const;
template Attempt F::operator()(const Draws<double>&) const;

}  // namespace variate
