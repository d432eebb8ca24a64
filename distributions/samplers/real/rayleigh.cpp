#include "variate/distributions/samplers/real/rayleigh.hpp"

#include <cmath>

#include "variate/distributions/primitives/bounds.hpp"

namespace variate {

Description Rayleigh::describe() {
  return {.name = "rayleigh",
          .params = {{"scale", &Rayleigh::scale, range::non_negative, "the mode"}},
          .summary = "the length of a vector of two normals",
          .support = "above 0, unless the scale is 0",
          .method = "the inverse CDF of one word",
          .limits = "reaches 6.66 scales; 9.42 in f64",
          .example = "scale=2"};
}

void Rayleigh::check(DType dtype) const {
  require_reach(dtype, std::sqrt(2 * exponential_reach(dtype)) * scale.number());
}

template <class Real>
Value<Real> Rayleigh::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  const Value<Real> radius = sqrt(2 * standard_exponential(draws[0])).named("radius");
  return scale_positive(draws.dtype(), radius, scale.as<Real>());
}

template Value<float> Rayleigh::operator()(const Draws<float>&) const;
template Value<double> Rayleigh::operator()(const Draws<double>&) const;

}  // namespace variate
