#include "variate/distributions/samplers/real/exponential.hpp"

#include "variate/distributions/primitives/bounds.hpp"

namespace variate {

Description Exponential::describe() {
  return {.name = "exponential",
          .params = {{"scale", &Exponential::scale, range::non_negative, "the mean, or 1 / rate"}},
          .summary = "the time until an event that has a steady rate",
          .support = "above 0, unless the scale is 0",
          .method = "the inverse CDF of one word",
          .limits = "reaches 22.18 scales; 44.36 in f64",
          .example = "scale=2"};
}

void Exponential::check(DType dtype) const {
  require_reach(dtype, exponential_reach(dtype) * scale.number());
}

template <class Real>
Value<Real> Exponential::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  return scale_positive(draws.dtype(), standard_exponential(draws[0]), scale.as<Real>());
}

template Value<float> Exponential::operator()(const Draws<float>&) const;
template Value<double> Exponential::operator()(const Draws<double>&) const;

}  // namespace variate
