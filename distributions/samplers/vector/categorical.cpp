#include "variate/distributions/samplers/vector/categorical.hpp"

#include <numbers>

#include "variate/distributions/model/vector_checks.hpp"
#include "variate/distributions/samplers/real/gumbel.hpp"
#include "variate/distributions/samplers/real/uniform.hpp"

namespace variate {
namespace {

using Format = ir::FloatFormat<float>;

constexpr Range logit_range{"a number, -inf for never or inf for always", -range::infinity,
                            range::infinity};

constexpr Range temperature_range{"0 or more", 0, range::infinity};

/// From this temperature up, no part of a rank is subnormal.
constexpr float coldest = 1e-15F;

constexpr float hottest = 1e20F;

/// An integer that is ordered as the floats are.
Value<u32> order_of(Value<float> x) {
  const Value<i32> bits = bit_cast<i32>(x);
  return bit_cast<u32>(bits ^ ((bits >> 31) | std::numeric_limits<i32>::min()));
}

Value<float> float_of(Value<u32> order) {
  return bit_cast<float>(select(order >= Format::sign, order ^ Format::sign, ~order));
}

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

/// At least this many groups of four entries are scored in full.
constexpr u32 first_quads = 64;
/// The best score is shared again each time that the entries seen have grown by this factor.
constexpr u32 growth = 8;

}  // namespace

Description Categorical::describe() {
  return {.name = "categorical",
          .params = {{"logits", &Categorical::logits, logit_range,
                      "each entry's log probability, plus any constant", 1},
                     {"temperature", &Categorical::temperature, temperature_range,
                      "what the logits are divided by; 0 takes the first of the greatest"}},
          .summary = "one entry of each row of logits",
          .support = "the numbers of the entries that are not -inf",
          .method = "the greatest logit after Gumbel noise, in one pass",
          .limits =
              "computed in f32 for every dtype, with the greatest logit subtracted first where "
              "rounding would change the odds; an entry 25 temperatures below the greatest is "
              "never taken; the noise has 31 bits, and a tie goes to the first entry",
          .output = Output::count,
          .own_bits = [](DType /*dtype*/) { return 32; },
          .sample = Sample::pick,
          .shared_from = 256,
          .example = "logits=0,1,-1,2"};
}

void Categorical::check(DType dtype) const {
  require_entry_numbers(dtype, "logits", logits);
  check_each_vector("logits", logits, [&](u64 start) {
    if (count_above(logits.array(), start, -std::numeric_limits<Number>::infinity()) == 0) {
      throw InputError("is all -inf; make one entry finite");
    }
  });
}

/// Nothing is added up, so the order in which a team goes through the entries changes no value.
template <class Real>
void Categorical::fill_row(const Row& row) const {
  const auto greater = [](auto a, auto b) { return max(a, b); };
  // An extreme temperature is scaled together with the logits. At a very low one, the greatest
  // logit is subtracted first, so that the others can only overflow to -inf, which is harmless.
  const Value<float> given = temperature.as<float>();
  const Value<bool> is_cold = (given > 0 && given < coldest).named("is_cold");
  const Value<bool> is_extreme = (is_cold || given > hottest).named("is_extreme");
  const Value<float> gain = select(is_cold, 0x1p77F, select(is_extreme, 0x1p-64F, 1.0F));
  const Value<float> heat = min(given * gain, 0x1p100F).named("heat");
  Var<float> shift(0, "shift");
  if_(is_cold, [&] {
    constexpr float most = std::numeric_limits<float>::max();
    Var<u32> own_top(order_of(-most), "own_top");
    row.for_each(row.size(),
                 [&](Value<u32> k) { own_top = max(own_top, order_of(logits[k].logit())); });
    shift = min(float_of(row.reduce<u32>(own_top, greater)), most);
  });

  Var<u64> best(0, "best");
  Var<u32> best_entry(0, "best_entry");
  const auto logits_of = [&](Value<u32> quad) {
    return Line<float>::generate(
        4, [&](int k) { return logits[min(4 * quad + k, row.size() - 1)].logit(); });
  };
  const auto compete = [&](Value<u32> quad, const Line<float>& logit) {
    const Line<float> noise = row.draw_four<float>(Gumbel{}, quad);
    for (int k = 0; k < 4; ++k) {
      const Value<u32> entry = (4 * quad + k).named("entry");
      const Value<u64> rank = rank_of(logit[k], heat, noise[k]).named("rank");
      const Value<bool> is_better = rank > best && entry < row.size();
      best = select(is_better, rank, best);
      best_entry = select(is_better, entry, best_entry);
    }
  };

  const Value<u32> quads = ((row.size() + 3) / 4).named("quads");
  const Value<u32> first =
      select(is_extreme, quads, min(quads, max(row.team_size(), first_quads))).named("first");
  row.for_each(first, [&](Value<u32> quad) {
    Var<Line<float>> logit(logits_of(quad), "logit");
    if_(is_extreme, [&] {
      const Line<float> given_logits = logit;
      logit = Line<float>::generate(
          4, [&](int k) { return flush_tiny(flush_tiny(given_logits[k] - shift) * gain); });
    });
    compete(quad, logit);
  });

  // Few of the others can reach the best score so far, and only those need their noise.
  const auto compete_if_near = [&](Value<u32> quad, Var<float>& bar) {
    const Value<u32> whole_quads = row.size() / 4;
    const Line<float> logit = row.peek_logits(0, min(quad, whole_quads - 1));
    const Line<float> u = row.draw_four<float>(Uniform{}, quad);
    Value<bool> is_far = quad < whole_quads;
    for (int k = 0; k < 4; ++k) {
      is_far = is_far && fma(heat, noise_bound(u[k]), logit[k]) < bar;
    }
    if_(!is_far, [&] {
      compete(quad, logits_of(quad));
      bar = max(bar, bar_of(high_half(best)));
    });
  };
  if (row.team_size().comptime() != 1U) {
    Var<u32> seen(first, "seen");
    while_([&] { return seen < quads; },
           [&] {
             const Value<u32> start = seen;
             Var<float> bar(bar_of(workgroup_reduce(high_half(best), greater)), "bar");
             seen = min(start * growth, quads);
             row.for_each(seen - start, [&](Value<u32> k) { compete_if_near(start + k, bar); });
           });
  }

  using Contender = std::pair<Value<u64>, Value<u32>>;
  const auto better = [](const Contender& a, const Contender& b) {
    const Value<bool> is_b = b.first > a.first || (b.first == a.first && b.second < a.second);
    return Contender(select(is_b, b.first, a.first), select(is_b, b.second, a.second));
  };
  const auto [top, winner] = ir::unflatten<Contender>(
      row.reduce_all(ir::flatten(Contender(best, best_entry)), ir::erase_types<Contender>(better)));
  row.require(top != 0);
  row.store(0, winner);
}

template void Categorical::fill_row<float>(const Row&) const;
template void Categorical::fill_row<double>(const Row&) const;

}  // namespace variate
