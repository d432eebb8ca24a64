#include "variate/distributions/samplers/vector/tokens/cut_search.hpp"

#include <bit>

#include "variate/ir/front/front.hpp"

namespace variate::sampling {
namespace {

/// The first step spreads its bins over the highest 8 octaves, where most gaps lie. Its first bin
/// takes all those below.
constexpr u32 first_window = (8U << 23) - 1;

}  // namespace

CutSearch::CutSearch(const Row& row, Gap reach)
    : row_(row), bins_("bins", 2 * workgroup_size()), high_(reach, "high") {}

void CutSearch::restart() {
  low_ = 0;
  missing_ = 0;
}

Value<u64> CutSearch::weigh(const Entries& entries, Gap base, Value<u32> shift) const {
  const u32 size = workgroup_size();
  bins_[local_index()] = 0;
  bins_[local_index() + size] = 0;
  barrier();
  entries(low_, high_, [&](Gap gap, Value<u32> weight) {
    const Value<u32> bin = ((max(gap, base) - base) >> shift).named("bin");
    const Value<u32> before = bins_[bin].atomic(Atomic::add, weight);
    if_(before + weight < before, [&] { bins_[bin + size].atomic(Atomic::add, 1); });
  });
  barrier();
  return row_.sum_over_workgroups(join_halves(bins_[local_index()], bins_[local_index() + size]));
}

void CutSearch::narrow(const Entries& entries, const Wanted& wanted) {
  const Value<bool> is_first = missing_ == 0;
  const Gap base = select(is_first, high_ - min(high_, first_window), low_).named("base");
  const u32 bin_bits = std::bit_width<u32>(workgroup_size()) - 1;
  const Value<u32> shift =
      (max(32 - leading_zeros(high_ - base), bin_bits) - bin_bits).named("shift");
  const Value<u64> own = weigh(entries, base, shift);
  const Value<u64> through = workgroup_scan(own, std::plus()).named("through");
  const Value<u64> goal = select(is_first, wanted(workgroup_reduce(own, std::plus())), missing_);

  // Only the bin that reaches the goal has anything to tell.
  const Value<bool> is_chosen = through - own < goal && goal <= through;
  const Value<u32> own_news = select(through == goal, Value<u32>(3), 1) + 4 * local_index();
  const auto [news, missing] = workgroup_reduce(
      std::pair(select(is_chosen, own_news, 0), select(is_chosen, goal - (through - own), 0)),
      [](const auto& a, const auto& b) {
        return std::pair(a.first | b.first, a.second | b.second);
      });
  const Value<u32> bin = news / 4;
  const Value<bool> is_found = news != 0;
  low_ = select(bin == 0, low_, base + (bin << shift));
  high_ = select(is_found, min(high_, base + ((bin + 1) << shift) - 1), high_);
  missing_ = missing;
  close_if(!is_found || (news & 2) != 0);
}

}  // namespace variate::sampling
