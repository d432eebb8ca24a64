#pragma once

#include "variate/distributions/model/draws.hpp"
#include "variate/distributions/primitives/gamma_core.hpp"

namespace variate::sampling {

/// A noncentral chi-square as the sum of two independent parts: twice a gamma, and `shifted`.
///
/// From 1 degree of freedom on, one of them takes all the noncentrality, and `shifted` is the
/// square of a shifted normal. Below that the gamma keeps them all, and `shifted` has none: it is a
/// chi-square with 2 degrees for each event of a Poisson process up to the time nonc / 2. If the
/// first event comes in time, its 2 degrees take the noncentrality that is left. So no Poisson
/// count is drawn, and the cost does not depend on nonc.
template <class Real>
struct NoncentralAttempt {
  /// The gamma's shape, which is positive and normal.
  Value<Real> shape;
  GammaAttempt<Real> gamma;
  /// 0 or a normal number.
  Value<Real> shifted;
};

/// Reads the words 0 to 2, and for `half_df` below a half also `spare` and the one after it.
template <class Real>
NoncentralAttempt<Real> attempt_noncentral(Value<Real> half_df, Value<Real> nonc,
                                           const Draws<Real>& draws, int spare);

}  // namespace variate::sampling
