#pragma once

#include "variate/distributions/primitives/bounds.hpp"

namespace variate {

/// One attempt of Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
///
/// The method needs a shape of at least 1. A smaller one is raised by 1, and the variate is then
/// `value * exp(-decay / shape)`. The two parts are kept apart because their product underflows for
/// a tiny shape, where its logarithm and its ratios are still of use.
template <class Real>
struct GammaAttempt {
  /// Positive and normal.
  Value<Real> value;
  /// A standard exponential that is independent of `value`, or 0 for a shape of 1 or more.
  Value<Real> decay;
  Value<bool> accepted;
};

template <class Real>
GammaAttempt<Real> attempt_gamma(Value<Real> shape, Value<WordOf<Real>> normal_word,
                                 Value<WordOf<Real>> uniform_word);

/// A bound on the standard gamma variates of that shape, as they are sampled for `dtype`.
Number gamma_reach(DType dtype, Number shape);

}  // namespace variate
