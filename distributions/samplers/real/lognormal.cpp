#include "variate/distributions/samplers/real/lognormal.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "variate/distributions/primitives/bounds.hpp"
#include "variate/ir/math/extended.hpp"

namespace variate {
namespace {

constexpr double likely_z = 3.09;
/// Far beyond any value that a float holds, and small enough for the exponent's rounding to be too.
constexpr double greatest_exponent = 0x1p12;

}  // namespace

Description Lognormal::describe() {
  return {.name = "lognormal",
          .params = {{"mean", &Lognormal::mean, range::finite, "the mean of the logarithm"},
                     {"sigma", &Lognormal::sigma, range::non_negative,
                      "the deviation of the logarithm"}},
          .summary = "products of many factors: the exponential of a normal",
          .support = "above 0",
          .method = "the inverse CDF of one word",
          .limits =
              "values stop at the dtype's greatest; parameters are refused if over about 1 in "
              "1,000 would",
          .example = "sigma=0.5"};
}

void Lognormal::check(DType dtype) const {
  require_reach(dtype, std::exp(mean.number() + likely_z * sigma.number()));
  if (mean.number() <= -greatest_exponent) {
    throw InputError("no dtype can hold values as small as exp(mean); raise mean above -4096");
  }
}

Spread Lognormal::spread() const {
  const Number median = std::exp(mean.number());
  return {median, median * std::min(sigma.number(), Number{1})};
}

template <class Real>
Value<bool> Lognormal::is_valid(DType dtype) const {
  const Value<bool> is_moderate = max(abs(mean.as<Real>()), sigma.as<Real>()) < greatest_exponent;
  // In coarse steps, so that the source does not depend on the last bits of the host's library.
  const auto greatest_log =
      static_cast<double>(std::ceil(std::log(greatest(dtype)) * 1024 + 1) / 1024);
  return is_moderate && fma(sigma.as<Real>(), likely_z, mean.as<Real>()) <= greatest_log;
}

template <class Real>
Value<Real> Lognormal::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  const DType dtype = draws.dtype();
  const Value<Real> z = standard_normal(draws[0]).named("z");
  // One ulp of a large exponent is many of the value, so what its rounding lost is put back.
  const Value<Real> head = fma(z, sigma.as<Real>(), mean.as<Real>()).named("head");
  const Value<Real> tail =
      (fma(z, sigma.as<Real>(), mean.as<Real>() - head) + mean.rest<Real>()).named("tail");
  // Nor would a device's own exp do, whose error grows with the exponent.
  return keep_positive(dtype, bit_cast<Real>(ir::scaled_exp<Real>({head, tail}, 1)));
}

template Value<bool> Lognormal::is_valid<float>(DType) const;
template Value<bool> Lognormal::is_valid<double>(DType) const;
template Value<float> Lognormal::operator()(const Draws<float>&) const;
template Value<double> Lognormal::operator()(const Draws<double>&) const;

}  // namespace variate
