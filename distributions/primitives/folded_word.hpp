#pragma once

#include <cmath>

#include "variate/distributions/keys/words.hpp"

namespace variate::sampling {

/// With u = (word | 1) / 2^width, gives `factor` times u in the lower half, and times u - 1 in the
/// upper. So the probability of the nearer tail keeps its full relative precision.
template <class Real>
Value<Real> folded_word(Value<WordOf<Real>> word, double factor = 1) {
  const auto odd = bit_cast<std::make_signed_t<WordOf<Real>>>(word | 1);
  return cast<Real>(odd) * std::ldexp(factor, -8 * static_cast<int>(sizeof(Real)));
}

/// Whether u is below a half.
template <class Word>
Value<bool> is_lower_half(Value<Word> word) {
  return bit_cast<std::make_signed_t<Word>>(word) >= 0;
}

}  // namespace variate::sampling
