#pragma once

#include "variate/distributions/samplers/vector/tokens/logit_row.hpp"

namespace variate::sampling {

/// A temperature, as the ranks use it. An extreme one is scaled together with the logits. At a very
/// low one, the greatest logit is subtracted first, so that the others can only overflow to -inf,
/// which is harmless.
struct Heat {
  explicit Heat(Value<float> temperature);

  Value<float> given;
  Value<bool> is_cold;
  Value<bool> is_extreme;
  Value<float> gain;
  /// The temperature times the gain.
  Value<float> scaled;
};

/// Finds the entry whose logit is greatest after Gumbel noise. Nothing is added up, so the order in
/// which a team goes through the entries changes no value. Each member enters its own in rising
/// order.
class Race {
 public:
  /// Turns the logit of an entry that may not win into `never`.
  using Filter = std::function<Value<float>(Value<float>)>;

  struct Winner {
    Value<bool> exists;
    Value<u32> entry;
  };

  /// `top` is the row's greatest logit, which only a cold race needs.
  Race(const LogitRow& logits, const Heat& heat, Value<float> top, Filter filter = std::identity());

  /// Ranks the entries of a quad.
  void enter(Value<u32> quad);
  /// The same, but draws the noise in full only if an entry is near the best so far.
  void enter_if_near(Value<u32> quad, const Line<float>& peeked);
  /// Tells the workgroup of its best so far, so that fewer entries are near.
  void share_best();
  /// The whole team must call it.
  Winner finish() const;

 private:
  void enter(Value<u32> quad, const Line<float>& logits);
  Line<float> filtered(Value<u32> quad) const;

  const LogitRow& logits_;
  Heat heat_;
  Value<float> shift_;
  Filter filter_;
  Var<u64> best_{0, "best"};
  Var<u32> best_entry_{0, "best_entry"};
  /// A score that an entry must reach to matter.
  Var<float> bar_{std::numeric_limits<float>::lowest(), "bar"};
};

}  // namespace variate::sampling
