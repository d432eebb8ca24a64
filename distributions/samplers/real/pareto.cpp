#include "variate/distributions/samplers/real/pareto.hpp"

#include <cmath>

#include "variate/distributions/primitives/bounds.hpp"

namespace variate {
namespace {

Number likely_value(Number a) {
  return std::expm1(-std::log(stopped_share) / a);
}

}  // namespace

Description Pareto::describe() {
  return {.name = "pareto",
          .params = {{"a", &Pareto::a, range::positive_or_infinite,
                      "the power at which the tail falls"}},
          .summary = "a power law that starts at 0, also called Lomax",
          .support = "above 0, unless a is infinite",
          .method = "the inverse CDF of one word",
          .limits =
              "values stop at the dtype's greatest; parameters are refused if over about 1 in "
              "1,000 would",
          .example = "a=3"};
}

void Pareto::check(DType dtype) const {
  require_shape(dtype, "a", a.number());
  require_reach(dtype, likely_value(a.number()));
}

template <class Real>
Value<bool> Pareto::is_valid(DType dtype) const {
  return is_shape(a.as<Real>()) && a.as<Real>() >= least_shape(dtype, likely_value);
}

template <class Real>
Value<Real> Pareto::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  const Value<Real> rate = (1 / as_shape(a.as<Real>())).named("rate");
  const Value<Real> x = keep_positive(draws.dtype(), expm1(standard_exponential(draws[0]) * rate));
  return select(a.as<Real>() > greatest_shape<Real>, 0, x);
}

template Value<bool> Pareto::is_valid<float>(DType) const;
template Value<bool> Pareto::is_valid<double>(DType) const;
template Value<float> Pareto::operator()(const Draws<float>&) const;
template Value<double> Pareto::operator()(const Draws<double>&) const;

}  // namespace variate
