#include "variate/distributions/samplers/log_gamma.hpp"

#include "variate/distributions/samplers/bounds.hpp"
#include "variate/distributions/samplers/gamma_core.hpp"

namespace variate {

Description LogGamma::describe() {
  return {
      .name = "log_gamma",
      .params = {{"shape", &LogGamma::shape, range::positive, "that of the gamma"}},
      .summary = "the logarithm of a gamma, also where that would underflow",
      .support = "all numbers",
      .method = "Marsaglia and Tsang (2000), with the factor for a small shape kept as a logarithm",
      .limits = "reaches down to about -22 / shape; -44 / shape in f64",
      .own_bits = own_draws<2>};
}

void LogGamma::check(DType dtype) const {
  require_shape(dtype, "shape", shape.number());
  // With room for the logarithm of the other factor.
  require_room(dtype, 1, (exponential_reach(dtype) + 1) / shape.number() + 1000);
}

template <class Real>
Value<bool> LogGamma::is_valid(DType /*dtype*/) const {
  return is_shape(shape.as<Real>());
}

template <class Real>
Attempt LogGamma::operator()(const Draws<Real>& draws) const {
  const GammaAttempt<Real> attempt = attempt_gamma(shape.as<Real>(), draws[0], draws[1]);
  const Value<Real> rate = (1 / shape.as<Real>()).named("rate");
  return {fma(-attempt.decay, rate, log_of_normal(attempt.value)), attempt.accepted};
}

template Value<bool> LogGamma::is_valid<float>(DType) const;
template Value<bool> LogGamma::is_valid<double>(DType) const;
template Attempt LogGamma::operator()(const Draws<float>&) const;
template Attempt LogGamma::operator()(const Draws<double>&) const;

}  // namespace variate
