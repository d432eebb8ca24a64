#include "variate/distributions/samplers/real/logistic.hpp"

#include "variate/distributions/primitives/bounds.hpp"

namespace variate {

Description Logistic::describe() {
  return {.name = "logistic",
          .params = {{"loc", &Logistic::loc, range::finite, "the mean"},
                     {"scale", &Logistic::scale, range::non_negative,
                      "the deviation times sqrt(3) / pi"}},
          .summary = "the log-odds of a uniform probability",
          .support = "all numbers",
          .method = "the inverse CDF of one word",
          .limits = "reaches 22.18 scales on each side; 44.36 in f64",
          .example = "loc=1 scale=2"};
}

void Logistic::check(DType dtype) const {
  require_scaled_reach(dtype, loc, scale, exponential_reach(dtype));
}

template <class Real>
Value<Real> Logistic::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  // Converted apart, each tail's probability keeps its low bits.
  const Value<Real> z = log_of_normal(cast<Real>(draws[0] | 1) / cast<Real>(~draws[0] | 1));
  return shift_and_scale(z.named("z"), loc.as<Real>(), scale.as<Real>());
}

template Value<float> Logistic::operator()(const Draws<float>&) const;
template Value<double> Logistic::operator()(const Draws<double>&) const;

}  // namespace variate
