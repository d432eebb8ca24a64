#pragma once

#include <functional>

#include "variate/distributions/model/row.hpp"

namespace variate::sampling {

/// Outcomes among which trials are divided, each by its mass against that of the later ones.
template <class Real>
struct Outcomes {
  using Count = Value<WordOf<Real>>;

  std::function<Value<u64>(Value<u32> entry)> mass_at;
  /// Draws one outcome's count in its entry's slot. Where its mean is small and it is the rarer
  /// side, that must be by a CountSearch on the slot's two words.
  std::function<Count(Value<u32> entry, Value<u64> mass, Value<u64> others, Count trials)> count;
  /// Whether a trial takes a unit of mass away, as in sampling without replacement.
  bool uses_up_mass = false;
};

/// Stores every outcome's count. The values are the same for a team of any size.
template <class Real>
void store_conditional_counts(const Row& row, const Outcomes<Real>& outcomes, Value<u64> all_mass,
                              Value<WordOf<Real>> trials);

}  // namespace variate::sampling
