#pragma once

#include <functional>
#include <vector>

#include "variate/distributions/keys/words.hpp"
#include "variate/distributions/model/draws.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::sampling {

/// Below this mean a count is searched for, and from it on found by rejection.
inline constexpr double least_rejection_mean = 16;

/// Inversion by sequential search (Devroye, "Non-Uniform Random Variate Generation", 1986, III.2),
/// for a count whose mean is below `least_rejection_mean`.
///
/// A sum of rounded probabilities misses 1, and whichever count took up the difference would be far
/// off in a tail. So they are scaled to sum to a little less, and what is left over is rejected.
/// The uniform has twice the digits of a Real, and each probability is subtracted from it exactly.
template <class Real>
class CountSearch {
 public:
  using Word = WordOf<Real>;
  /// (k + 1) P(k + 1) / P(k).
  using Growth = std::function<Value<Real>(Value<Real> k)>;

  /// The gap to 1 is larger than the rounding errors of all the probabilities.
  static constexpr double greatest_share = 1 - 0x1p-14;

  /// Does the work on the parameters alone. Construct it outside any branch, so that it can be
  /// hoisted. `share` of all attempts are accepted.
  CountSearch(Value<Real> log_of_first, Growth growth, double share = greatest_share);

  Attempt attempt(Value<Word> high_word, Value<Word> low_word) const;

 private:
  Growth growth_;
  double share_;
  /// For each block of counts, minus the probability of the block's part from each count on.
  std::vector<std::vector<Value<Real>>> blocks_;
  Value<Real> last_chance_;
};

}  // namespace variate::sampling
