#include "variate/distributions/samplers/real/gumbel.hpp"

#include "variate/distributions/primitives/bounds.hpp"

namespace variate {

Description Gumbel::describe() {
  return {.name = "gumbel",
          .params = {{"loc", &Gumbel::loc, range::finite, "the mode"},
                     {"scale", &Gumbel::scale, range::non_negative,
                      "the deviation times sqrt(6) / pi"}},
          .summary = "the greatest of many values that have light tails",
          .support = "all numbers",
          .method = "the inverse CDF of one word",
          .limits = "reaches from -3.10 to 22.18 scales; from -3.79 to 44.36 in f64",
          .example = "loc=1 scale=2"};
}

void Gumbel::check(DType dtype) const {
  require_scaled_reach(dtype, loc, scale, exponential_reach(dtype));
}

template <class Real>
Value<Real> Gumbel::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  const Value<Real> z = -log_of_normal(standard_exponential(~draws[0]));
  return shift_and_scale(z.named("z"), loc.as<Real>(), scale.as<Real>());
}

template Value<float> Gumbel::operator()(const Draws<float>&) const;
template Value<double> Gumbel::operator()(const Draws<double>&) const;

}  // namespace variate
