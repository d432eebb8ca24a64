#include "variate/distributions/samplers/real/weibull.hpp"

#include <cmath>

#include "variate/distributions/primitives/bounds.hpp"

namespace variate {
namespace {

Number likely_value(Number a) {
  return std::pow(-std::log(stopped_share), 1 / a);
}

}  // namespace

Description Weibull::describe() {
  static constexpr Range shape{"0 or more", 0, range::infinity};
  return {.name = "weibull",
          .params = {{"a", &Weibull::a, shape, "the shape"}},
          .summary = "lifetimes: an exponential to the power 1 / a",
          .support = "above 0, unless a is 0",
          .method = "the inverse CDF of one word",
          .limits =
              "values stop at the dtype's greatest; parameters are refused if over about 1 in "
              "1,000 would",
          .example = "a=1.5"};
}

void Weibull::check(DType dtype) const {
  if (a.number() > 0) {
    require_reach(dtype, likely_value(a.number()));
  }
}

Spread Weibull::spread() const {
  return a.number() == 0 ? Spread{0, 0} : Spread{1, 1 / a.number()};
}

template <class Real>
Value<bool> Weibull::is_valid(DType dtype) const {
  return a.ceiling<Real>() == 0 || a.as<Real>() >= least_shape(dtype, likely_value);
}

template <class Real>
Value<Real> Weibull::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  const Value<Real> power = (1 / as_shape(a.as<Real>())).named("power");
  const Value<Real> x = exp(log_of_normal(standard_exponential(draws[0])) * power);
  return select(a.as<Real>() == 0, 0, keep_positive(draws.dtype(), x));
}

template Value<bool> Weibull::is_valid<float>(DType) const;
template Value<bool> Weibull::is_valid<double>(DType) const;
template Value<float> Weibull::operator()(const Draws<float>&) const;
template Value<double> Weibull::operator()(const Draws<double>&) const;

}  // namespace variate
