#include "variate/distributions/samplers/real/laplace.hpp"

#include "variate/distributions/primitives/bounds.hpp"
#include "variate/distributions/primitives/folded_word.hpp"

namespace variate {

Description Laplace::describe() {
  return {.name = "laplace",
          .params = {{"loc", &Laplace::loc, range::finite, "the mean"},
                     {"scale", &Laplace::scale, range::non_negative, "the mean distance from it"}},
          .summary = "an exponential on each side of a peak",
          .support = "all numbers",
          .method = "the inverse CDF of one word",
          .limits = "reaches 22.18 scales on each side; 44.36 in f64",
          .example = "loc=1 scale=2"};
}

void Laplace::check(DType dtype) const {
  require_scaled_reach(dtype, loc, scale, exponential_reach(dtype));
}

template <class Real>
Value<Real> Laplace::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  const Value<bool> is_lower = is_lower_half(draws[0]).named("is_lower");
  const Value<Real> distance = standard_exponential(select(is_lower, ~draws[0], draws[0]) << 1);
  const Value<Real> z = select(is_lower, -distance, distance);
  return shift_and_scale(z.named("z"), loc.as<Real>(), scale.as<Real>());
}

template Value<float> Laplace::operator()(const Draws<float>&) const;
template Value<double> Laplace::operator()(const Draws<double>&) const;

}  // namespace variate
