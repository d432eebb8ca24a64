#pragma once

#include <span>

#include "variate/distributions/primitives/bounds.hpp"
#include "variate/distributions/primitives/quantile_slopes.hpp"
#include "variate/distributions/primitives/standard_normal.hpp"

namespace variate::sampling {

/// One attempt of Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
///
/// The method needs a shape of at least 1. A smaller one is raised by 1, and the variate is then
/// `value * exp(-decay / shape)`. The two parts are kept apart because their product underflows for
/// a tiny shape, where its logarithm and its ratios are still of use.
template <class Real>
struct GammaAttempt {
  /// For derivatives: the variate's logarithm, which has the slope of its quantile.
  Value<Real> logarithm(Value<Real> shape) const;
  /// The same for the ratio of two variates, each over its mean.
  Value<Real> log_ratio(Value<Real> shape, const GammaAttempt& other,
                        Value<Real> other_shape) const;

  /// Positive and normal.
  Value<Real> value;
  /// A standard exponential that is independent of `value`, or 0 for a shape of 1 or more.
  Value<Real> decay;
  Value<bool> accepted;
};

template <class Real>
GammaAttempt<Real> attempt_gamma(Value<Real> shape, Value<WordOf<Real>> normal_word,
                                 Value<WordOf<Real>> uniform_word);

/// A bound, to within rounding, on the standard gamma variates that are sampled for `dtype`.
template <class Real>
Value<Real> gamma_reach(DType dtype, Value<Real> shape) {
  const Value<Real> d = select(shape < 1, shape + 1, shape) - 1.0 / 3;
  const Value<Real> root = 1 + normal_reach(dtype) / 3 / sqrt(d);
  return d * root * root * root;
}

/// A shape so small that adding it to 1 changes no Real.
inline constexpr double tiny_shape = 0x1p-65;

/// If all shapes are tiny, only their ratios matter. So if one might underflow, this scales them
/// all by a power of two. Returns whether it did.
bool lift_tiny_shapes(std::span<double> shapes);

}  // namespace variate::sampling
