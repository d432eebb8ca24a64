#include "variate/distributions/samplers/real/log_gamma.hpp"

#include <cmath>

#include "variate/distributions/primitives/bounds.hpp"
#include "variate/distributions/primitives/gamma_core.hpp"

namespace variate {

Description LogGamma::describe() {
  return {
      .name = "log_gamma",
      .params = {{"shape", &LogGamma::shape, range::non_negative, "that of the gamma"}},
      .summary = "the logarithm of a gamma, also where that would underflow",
      .support = "all numbers, and -inf where they are beyond the dtype or the shape is 0",
      .method = "Marsaglia and Tsang (2000), with the factor for a small shape kept as a logarithm",
      .limits = "reaches down to about -22 / shape; -44 / shape in f64",
      .own_bits = own_draws<2>,
      .yields_infinity = true,
      .example = "shape=0.5"};
}

void LogGamma::check(DType dtype) const {
  require_shape(dtype, "shape", shape.number());
  // In a wider dtype, only a shape that is about to underflow gives -inf, which is its limit.
  if (dtype == DType::f16 && shape.number() >= least_kept<float>) {
    // With room for the logarithm of the other factor.
    require_reach(dtype, (exponential_reach(dtype) + 1) / shape.number() + 1000);
  }
}

Spread LogGamma::spread() const {
  return {std::log1p(shape.number()), 1 / std::sqrt(shape.number() + 1)};
}

template <class Real>
Value<bool> LogGamma::is_valid(DType /*dtype*/) const {
  return shape.as<Real>() <= greatest_shape<Real>;
}

template <class Real>
Attempt LogGamma::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  const GammaAttempt<Real> attempt = attempt_gamma(shape.as<Real>(), draws[0], draws[1]);
  const Value<Real> rate = (1 / max(shape.as<Real>(), least_kept<Real>)).named("rate");
  const Value<Real> x = fma(-attempt.decay, rate, log_of_normal(attempt.value));
  return loan.settle({select(shape.as<Real>() == 0, -range::infinity, x), attempt.accepted});
}

template Value<bool> LogGamma::is_valid<float>(DType) const;
template Value<bool> LogGamma::is_valid<double>(DType) const;
template Attempt LogGamma::operator()(const Draws<float>&) const;
template Attempt LogGamma::operator()(const Draws<double>&) const;

}  // namespace variate
