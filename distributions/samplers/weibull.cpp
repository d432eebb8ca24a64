#include "variate/distributions/samplers/weibull.hpp"

#include <cmath>

#include "variate/distributions/samplers/bounds.hpp"

namespace variate {
namespace {

Number likely_value(Number a) {
  return std::pow(-std::log(stopped_share), 1 / a);
}

}  // namespace

Description Weibull::describe() {
  return {.name = "weibull",
          .params = {{"a", &Weibull::a, range::non_negative, "the shape"}},
          .summary = "lifetimes: an exponential to the power 1 / a",
          .support = "above 0, unless a is 0",
          .method = "the inverse CDF of one word",
          .limits =
              "values stop at the dtype's greatest; parameters are refused if over about 1 in "
              "1,000 would"};
}

void Weibull::check(DType dtype) const {
  require_shape(dtype, "a", a.number());
  if (a.number() > 0) {
    require_likely_room(dtype, 1, likely_value(a.number()));
  }
}

template <class Real>
Value<bool> Weibull::is_valid(DType dtype) const {
  return a.ceiling<Real>() == 0 || a.as<Real>() >= least_shape(dtype, likely_value);
}

template <class Real>
Value<Real> Weibull::operator()(const Draws<Real>& draws) const {
  const Value<Real> power = (1 / max(a.as<Real>(), least_kept<Real>)).named("power");
  const Value<Real> x = exp(log_of_normal(standard_exponential(draws[0])) * power);
  return select(a.as<Real>() == 0, 0, keep_positive(draws.dtype(), x));
}

template Value<bool> Weibull::is_valid<float>(DType) const;
template Value<bool> Weibull::is_valid<double>(DType) const;
template Value<float> Weibull::operator()(const Draws<float>&) const;
template Value<double> Weibull::operator()(const Draws<double>&) const;

}  // namespace variate
