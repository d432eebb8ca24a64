#pragma once

#include "variate/distributions/model/draws.hpp"
#include "variate/distributions/primitives/double_float.hpp"

namespace variate::sampling {

/// In a mixture, a rejection also discards the random mean. That is unbiased only if every mean is
/// accepted equally often, which `even` ensures at the cost of a quarter of the attempts.
enum class Acceptance : u8 { best, even };

template <class Real>
Attempt attempt_poisson(DoubleFloat<Real> mean, Value<WordOf<Real>> first_word,
                        Value<WordOf<Real>> second_word, Acceptance acceptance);

/// For a p of at most a half.
template <class Real>
Attempt attempt_binomial(const DoubleFloat<Real>& n, const DoubleFloat<Real>& p,
                         const Draws<Real>& draws);

/// How many of `sample` items are good, if they are taken without replacement. A sample or a
/// population that is too large is cut down, so that the attempts end.
template <class Real>
Attempt attempt_hypergeometric(Value<WordOf<Real>> good, Value<WordOf<Real>> bad,
                               Value<WordOf<Real>> sample, const Draws<Real>& draws);

}  // namespace variate::sampling
