#include "variate/distributions/samplers/vector/tokens/filtered_pick.hpp"

#include "variate/distributions/params/float_limits.hpp"
#include "variate/distributions/samplers/vector/tokens/cut_search.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::sampling {
namespace {

/// An entry that lies more temperatures than this below the greatest has no mass, and no noise can
/// make it win.
constexpr float reach_in_temperatures = 28;
/// The mass of the greatest entry.
constexpr float full_mass = 0x1p31F;

/// The least integer that is at least that fraction of 2^63 of the total, and at least 1.
Value<u64> share_of(Value<u64> total, Value<u64> fraction) {
  return max(mul_hi(2 * total, fraction) + cast<u64>(2 * total * fraction != 0), 1);
}

class FilteredPick {
 public:
  FilteredPick(const LogitRow& logits, const Heat& heat, const Filters& filters)
      : row_(logits.row()),
        logits_(logits),
        heat_(heat),
        top_k_(min(filters.top_k.as<u64>(), cast<u64>(row_.size()))),
        top_p_(filters.top_p.fraction()),
        min_p_(filters.min_p.as<float>()),
        has_top_k_(top_k_ > 0 && top_k_ < cast<u64>(row_.size())),
        // Without the filters that keep few, the winner among all entries mostly stays.
        races_early_(!has_top_k_ && min_p_ == 0 && !heat_.is_extreme),
        early_race_(logits_, heat_, 0),
        gaps_(logits_, std::bind_front(&FilteredPick::race_early, this)) {}

  void pick() {
    row_.require(gaps_.top() > never);
    // An infinite logit, like a temperature of 0, leaves only the greatest.
    const Gap reach = select(gaps_.top() < -never, gap_in_temperatures(reach_in_temperatures), 0);
    const Gap min_p_cut = select(min_p_ > 0, gap_in_temperatures(abs(log(min_p_))), reach);
    CutSearch search(row_, min(reach, gaps_.widest_gap()));
    if_(has_top_k_, [&] { find_top_k(search); });
    search.restart();
    search.close_if(top_p_ == u64{1} << 63);

    Var<u32> winner(0, "winner");
    Var<u32> winner_gap(endless_gap, "winner_gap");
    const auto note = [&](const Race::Winner& found) {
      winner = found.entry;
      const Line<float> quad = logits_.checked(found.entry / 4);
      winner_gap = select(found.exists, gaps_.gap_of(quad[found.entry % 4]), 0);
    };
    if_(races_early_, [&] { note(early_race_.finish()); });
    // The search for top_p goes only as far as is needed to tell whether the winner stays.
    loop([&] {
      if_(search.is_open(), [&] { narrow_by_mass(search); });
      const Gap cut = min(search.high(), min_p_cut).named("cut");
      if_(winner_gap > cut, [&] { note(race_up_to(cut)); });
      break_if(!search.is_open() || (winner_gap <= search.low() && !row_.wants_log_prob()));
    });
    if (row_.wants_log_prob()) {
      row_.store_log_prob(log_prob(winner_gap, min(search.high(), min_p_cut)));
    }
    row_.store(0, winner);
  }

 private:
  Gap gap_in_temperatures(Value<float> count) const {
    return gap_for(count * min(heat_.given, std::numeric_limits<float>::max()));
  }

  /// The gap in temperatures, which must be within reach.
  Value<float> depth_of(Gap gap) const {
    const Value<float> rate = select(heat_.scaled > 0, 1 / heat_.scaled, 0).named("rate");
    return bit_cast<float>(gap) * heat_.gain * rate;
  }

  Value<u32> mass_of(Gap gap) const { return cast<u32>(fma(exp(-depth_of(gap)), full_mass, 0.5F)); }

  /// The best score is shared after chunks 0, 1, 3 and so on.
  static void share_now_and_then(Race& race, GapRow::Chunk chunk) {
    if_((chunk & (chunk + 1)) == 0, [&] { race.share_best(); });
  }

  void race_early(const GapRow& gaps, GapRow::Chunk chunk) {
    if_(races_early_, [&] {
      gaps.for_each_quad(chunk, [&](Value<u32> quad, const Line<float>& logits) {
        early_race_.enter_if_near(quad, logits);
      });
      share_now_and_then(early_race_, chunk);
    });
  }

  Race::Winner race_up_to(Gap cut) const {
    const auto kept = [&](Value<float> x) { return select(gaps_.gap_of(x) <= cut, x, never); };
    Race race(logits_, heat_, gaps_.top(), kept);
    gaps_.for_each_chunk([&](GapRow::Chunk chunk) {
      if_(gaps_.least_gap(chunk) <= cut, [&] {
        gaps_.for_each_quad(chunk, [&](Value<u32> quad, const Line<float>& given) {
          const Line<float> x = Line<float>::generate(4, [&](int k) { return kept(given[k]); });
          if_(max(max(x[0], x[1]), max(x[2], x[3])) > never, [&] { race.enter_if_near(quad, x); });
        });
      });
      share_now_and_then(race, chunk);
    });
    return race.finish();
  }

  void narrow(CutSearch& search, const CutSearch::Entries& entries,
              const CutSearch::Wanted& wanted) const {
    search.narrow(entries, wanted);
    search.close_if(gaps_.holds_one_logit(search.low(), search.high()));
  }

  void find_top_k(CutSearch& search) const {
    const auto wanted = [&](Value<u64> /*total*/) { return top_k_; };
    // The k greatest lie no lower than the k greatest of the chunks' tops, which takes no reading.
    const auto chunk_tops = [&](Gap /*low*/, Gap high, const CutSearch::Add& add) {
      gaps_.for_each_chunk([&](GapRow::Chunk chunk) {
        const Gap gap = gaps_.least_gap(chunk);
        if_(gap <= high, [&] { add(gap, 1); });
      });
    };
    loop([&] {
      search.narrow(chunk_tops, wanted);
      break_if(search.low() > 0 || !search.is_open());
    });
    search.restart();
    const auto entries = [&](Gap low, Gap high, const CutSearch::Add& add) {
      gaps_.for_each_gap(low, high, [&](Gap gap) { add(gap, 1); });
    };
    while_([&] { return search.is_open(); }, [&] { narrow(search, entries, wanted); });
  }

  void narrow_by_mass(CutSearch& search) const {
    const auto entries = [&](Gap low, Gap high, const CutSearch::Add& add) {
      gaps_.for_each_gap(low, high, [&](Gap gap) { add(gap, mass_of(gap)); });
    };
    narrow(search, entries, [&](Value<u64> total) { return share_of(total, top_p_); });
  }

  Value<float> log_prob(Gap gap, Gap cut) const {
    Var<u64> own(0, "own_mass");
    gaps_.for_each_gap(0, cut, [&](Gap each) { own += cast<u64>(mass_of(each)); });
    const Value<u64> total = row_.reduce<u64>(own, std::plus());
    const Value<float> others = cast<float>(total - static_cast<u64>(full_mass)) / full_mass;
    const Value<float> depth = select(depth_of(gap) > 0x1p-60F, depth_of(gap), 0);
    return select(heat_.given > 0, 0 - (depth + log1p(others)), 0);
  }

  const Row& row_;
  const LogitRow& logits_;
  const Heat& heat_;
  Value<u64> top_k_;
  Value<u64> top_p_;
  Value<float> min_p_;
  Value<bool> has_top_k_;
  Value<bool> races_early_;
  Race early_race_;
  GapRow gaps_;
};

}  // namespace

void pick_filtered(const LogitRow& logits, const Heat& heat, const Filters& filters) {
  FilteredPick(logits, heat, filters).pick();
}

}  // namespace variate::sampling
