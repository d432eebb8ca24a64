#include "variate/distributions/samplers/real/gamma.hpp"

#include <cmath>

#include <fmt/core.h>

#include "variate/distributions/primitives/bounds.hpp"
#include "variate/distributions/primitives/gamma_core.hpp"

namespace variate {
namespace {

/// A scale that underflows is read as 0. Beside a larger shape than this, its values would not be.
constexpr double most_beside_underflow = 0x1p15;

}  // namespace

Description Gamma::describe() {
  return {
      .name = "gamma",
      .params = {{"shape", &Gamma::shape, range::non_negative, "often called k or alpha"},
                 {"scale", &Gamma::scale, range::non_negative, "1 / rate"}},
      .summary = "waiting times, and sums of exponentials",
      .support = "above 0, unless a parameter is 0",
      .method = "Marsaglia and Tsang (2000)",
      .limits =
          "values stop at the least normal number, or at 2^-24 in f16; log_gamma goes on below it",
      .own_bits = own_draws<2>,
      .example = "shape=2.5 scale=2"};
}

void Gamma::check(DType dtype) const {
  require_shape(dtype, "shape", shape.number());
  require_shape(dtype, "scale", scale.number());
  require_reach(dtype, gamma_reach(dtype, shape.number()) * scale.number());
  const DType real = real_for(dtype);
  if (scale.number() < 2 * least_positive(real) &&
      shape.number() * scale.number() > 2 * least_positive(real) * most_beside_underflow) {
    throw InputError(
        fmt::format("scale = {:.3g} is too small for {}; sample with a scale of 1, "
                    "and multiply by it",
                    scale.number(), name_of(real)));
  }
}

Spread Gamma::spread() const {
  return {(shape.number() + 1) * scale.number(), std::sqrt(shape.number() + 1) * scale.number()};
}

template <class Real>
Value<bool> Gamma::is_valid(DType /*dtype*/) const {
  return max(shape.as<Real>(), scale.as<Real>()) <= greatest_shape<Real> &&
         !(vanishes<Real>(scale) && shape.ceiling<Real>() > most_beside_underflow);
}

template <class Real>
Attempt Gamma::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  const Value<Real> k = shape.as<Real>();
  const GammaAttempt<Real> attempt = attempt_gamma(k, draws[0], draws[1]);
  const Value<Real> half_rate = (-0.5 / k).named("half_rate");
  Var<Real> x(attempt.value * scale.as<Real>(), "x");
  if_(k < 1, [&] {
    // In two factors, since a large scale may make up for one that would underflow.
    const Value<Real> root = flush_tiny(exp(attempt.decay * half_rate));
    x = x * root * root;
  });
  const Value<Real> least = least_positive(draws.dtype());
  const Value<bool> is_degenerate = k == 0 || scale.as<Real>() == 0;
  return loan.settle({max(x, select(is_degenerate, 0, least).named("least")), attempt.accepted});
}

template Value<bool> Gamma::is_valid<float>(DType) const;
template Value<bool> Gamma::is_valid<double>(DType) const;
template Attempt Gamma::operator()(const Draws<float>&) const;
template Attempt Gamma::operator()(const Draws<double>&) const;

}  // namespace variate
