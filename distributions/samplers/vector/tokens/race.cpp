#include "variate/distributions/samplers/vector/tokens/race.hpp"

#include <numbers>

#include "variate/distributions/samplers/real/gumbel.hpp"
#include "variate/distributions/samplers/real/uniform.hpp"

namespace variate::sampling {
namespace {

using Format = ir::FloatFormat<float>;

/// From this temperature up, no part of a rank is subnormal.
constexpr float coldest = 1e-15F;

constexpr float hottest = 1e20F;

/// A number that rises with logit + temperature * noise, or 0 for a logit of -inf. What the sum's
/// rounding lost breaks ties, so that the odds stay right however large the logits are, even inf.
Value<u64> rank_of(Value<float> logit, Value<float> temperature, Value<float> noise) {
  const Value<float> score = fma(temperature, noise, logit).named("score");
  const Value<bool> is_infinite = bit_cast<u32>(logit) == Format::infinity;
  const Value<float> lost =
      fma(temperature, noise, select(is_infinite, 0, logit - score)).named("lost");
  const Value<bool> is_masked = bit_cast<u32>(logit) == (Format::sign | Format::infinity);
  return select(is_masked, 0, join_halves(order_of(lost), order_of(score)));
}

/// A cheap upper bound on the Gumbel noise of the word that gave the uniform `u`. The noise is at
/// most -log(1 - u), and a float's bits, rescaled, are a lower bound on its logarithm.
Value<float> noise_bound(Value<float> u) {
  const Value<float> bits = cast<float>(bit_cast<i32>((1 - 0x1p-24) - u));
  return fma(bits, -std::numbers::ln2 / Format::min_normal,
             std::numbers::ln2 * Format::bias + 0.001);
}

/// A score that an entry must reach to matter, given the order of the best. It allows for a
/// subnormal logit that is flushed, and a logit of -inf never reaches it.
Value<float> bar_of(Value<u32> best) {
  return select(best == 0, std::numeric_limits<float>::lowest(), float_of(best) - 0x1p-100);
}

}  // namespace

Heat::Heat(Value<float> temperature)
    : given(temperature),
      is_cold((given > 0 && given < coldest).named("is_cold")),
      is_extreme((is_cold || given > hottest).named("is_extreme")),
      gain(select(is_cold, 0x1p77F, select(is_extreme, 0x1p-64F, 1.0F))),
      scaled(min(given * gain, 0x1p100F).named("heat")) {}

Race::Race(const LogitRow& logits, const Heat& heat, Value<float> top, Filter filter)
    : logits_(logits), heat_(heat), filter_(std::move(filter)) {
  constexpr float most = std::numeric_limits<float>::max();
  shift_ = select(heat.is_cold, min(max(top, -most), most), 0).named("shift");
}

Line<float> Race::filtered(Value<u32> quad) const {
  const Line<float> logits = logits_.checked(quad);
  return Line<float>::generate(4, [&](int k) { return filter_(logits[k]); });
}

void Race::enter(Value<u32> quad) {
  Var<Line<float>> logits(filtered(quad), "logits");
  if_(heat_.is_extreme, [&] {
    const Line<float> given = logits;
    logits = Line<float>::generate(
        4, [&](int k) { return flush_tiny(flush_tiny(given[k] - shift_) * heat_.gain); });
  });
  enter(quad, logits);
}

void Race::enter(Value<u32> quad, const Line<float>& logits) {
  const Line<float> noise = logits_.row().draw_four<float>(Gumbel{}, quad);
  for (int k = 0; k < 4; ++k) {
    const Value<u32> entry = (4 * quad + k).named("entry");
    const Value<u64> rank = rank_of(logits[k], heat_.scaled, noise[k]).named("rank");
    const Value<bool> is_better = rank > best_ && entry < logits_.row().size();
    best_ = select(is_better, rank, best_);
    best_entry_ = select(is_better, entry, best_entry_);
  }
}

void Race::enter_if_near(Value<u32> quad, const Line<float>& peeked) {
  const Line<float> u = logits_.row().draw_four<float>(Uniform{}, quad);
  Value<bool> is_far = quad < logits_.whole_quads() && !heat_.is_extreme;
  for (int k = 0; k < 4; ++k) {
    is_far = is_far && fma(heat_.scaled, noise_bound(u[k]), peeked[k]) < bar_;
  }
  if_(!is_far, [&] {
    enter(quad);
    bar_ = max(bar_, bar_of(high_half(best_)));
  });
}

void Race::share_best() {
  bar_ = bar_of(workgroup_reduce(high_half(best_), [](auto a, auto b) { return max(a, b); }));
}

Race::Winner Race::finish() const {
  using Contender = std::pair<Value<u64>, Value<u32>>;
  const auto better = [](const Contender& a, const Contender& b) {
    const Value<bool> is_b = b.first > a.first || (b.first == a.first && b.second < a.second);
    return Contender(select(is_b, b.first, a.first), select(is_b, b.second, a.second));
  };
  const auto [top, winner] = ir::unflatten<Contender>(logits_.row().reduce_all(
      ir::flatten(Contender(best_, best_entry_)), ir::erase_types<Contender>(better)));
  return {top != 0, winner};
}

}  // namespace variate::sampling
