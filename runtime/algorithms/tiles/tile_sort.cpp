#include "variate/runtime/algorithms/tiles/tile_sort.hpp"

#include "variate/ir/core/half.hpp"
#include "variate/runtime/algorithms/tiles/tile.hpp"
#include "variate/runtime/algorithms/tiles/tree.hpp"
#include "variate/runtime/algorithms/walks/knob.hpp"

namespace variate::runtime {
namespace {

constexpr u32 subgroups = radix / max_subgroup_width;

/// The greatest magnitude of a float that is not NaN.
u64 greatest_number(DType dtype) {
  if (dtype == DType::f64 || dtype == DType::f32) {
    return dtype == DType::f64 ? 0x7ff0000000000000 : 0x7f800000;
  }
  return dtype == DType::e4m3 ? 0x7e
                              : ir::narrow_bits(dtype, std::numeric_limits<float>::infinity());
}

}  // namespace

AnyValue sort_key(AnyValue key, bool is_descending) {
  const DType dtype = key.type().scalar;
  const DType own = unsigned_like(dtype);
  const u64 ones = ir::all_ones(own);
  const u64 sign = ones / 2 + 1;
  AnyValue bits = cast(size_of(dtype) == 8 ? DType::u64 : DType::u32,
                       dtype == DType::boolean ? key : bit_cast(own, key));
  if (is_float(dtype)) {
    const AnyValue magnitude = bits & (sign - 1);
    bits = select(magnitude > greatest_number(dtype), ones,
                  select(bits >= sign, sign - magnitude, sign + magnitude));
  } else if (is_signed(dtype)) {
    bits = bits ^ sign;
  }
  return is_descending ? bits ^ ones : bits;
}

int most_sort_turns(const Abilities& abilities) {
  return abilities.shared_bytes < max_shared_bytes ? 2 : knob("VSORT", 16);
}

TileSort::TileSort(int turns)
    : shape_{radix, turns},
      words_("words", shape_.size()),
      order_("order", shape_.size()),
      counts_("counts", subgroups * radix) {
  entries_.reserve(turns);
  for (int turn = 0; turn < turns; ++turn) {
    entries_.emplace_back(position(turn), "entry");
  }
}

Value<u32> TileSort::position(int turn) const {
  return offset_in_tile(shape_, turn);
}

Value<u32> TileSort::slot(int turn) const {
  return entries_[turn] & 0xffff;
}

Value<u32> TileSort::digit(int turn) const {
  return entries_[turn] >> 16;
}

/// Ballots find the lanes that share a digit, and the last of them counts for all.
TileSort::Words TileSort::rank_in_subgroup(const Words& digits, Value<u32> counters) const {
  const Subgroup subgroup;
  const Value<u32> lanes_below = (Value<u32>(1) << subgroup.lane()) - 1;
  Words ranks;
  for (const Value<u32>& digit : digits) {
    Value<u32> peers = ~0U;
    for (u32 bit = 1; bit < radix; bit *= 2) {
      const Value<bool> is_set = (digit & bit) != 0;
      const Value<u32> votes = subgroup.ballot(is_set);
      peers = peers & select(is_set, votes, ~votes);
    }
    const Value<u32> last = 31 - leading_zeros(peers);
    Var<u32> earlier(0, "earlier");
    if_(subgroup.lane() == last,
        [&] { earlier = counts_[counters + digit].atomic(Atomic::add, popcount(peers)); });
    const Value<u32> counted = subgroup.shuffle(earlier, last);
    ranks.push_back(counted + popcount(peers & lanes_below));
  }
  return ranks;
}

Value<u32> TileSort::pass(const Words& digits) {
  const Value<u32> own = local_index();
  for (u32 subgroup = 0; subgroup < subgroups; ++subgroup) {
    counts_[own + subgroup * radix] = 0;
  }
  barrier();
  const Value<u32> counters = own / max_subgroup_width * radix;
  const Words ranks = rank_in_subgroup(digits, counters);
  barrier();

  Words before = {0};
  for (u32 subgroup = 0; subgroup < subgroups; ++subgroup) {
    before.push_back(before.back() + counts_[own + subgroup * radix]);
  }
  const Value<u32> start = sum_before(before.back());
  for (u32 subgroup = 0; subgroup < subgroups; ++subgroup) {
    counts_[own + subgroup * radix] = start + before[subgroup];
  }
  barrier();

  for (int turn = 0; turn < shape_.turns; ++turn) {
    const Value<u32> rank = counts_[counters + digits[turn]] + ranks[turn];
    order_[rank] = slot(turn) | digits[turn] << 16;
  }
  barrier();
  for (int turn = 0; turn < shape_.turns; ++turn) {
    entries_[turn] = order_[position(turn)];
  }
  return start;
}

void TileSort::hold(const Words& by_slot) const {
  barrier();
  for (int turn = 0; turn < shape_.turns; ++turn) {
    words_[position(turn)] = by_slot[turn];
  }
  barrier();
}

void TileSort::sort_by(const ir::Values& keys, int bytes) {
  for (int half = 0; half * 4 < bytes; ++half) {
    Words words(keys.size());
    std::ranges::transform(keys, words.begin(),
                           [&](AnyValue key) { return ir::to_words(key)[half]; });
    hold(words);
    for_<u32>(0, 8 * std::min(bytes, 4), 8, [&](Value<u32> shift) {
      Words digits(shape_.turns);
      for (int turn = 0; turn < shape_.turns; ++turn) {
        digits[turn] = (words_[slot(turn)] >> shift) % radix;
      }
      pass(digits);
    });
  }
}

std::vector<ir::Values> TileSort::gather(const std::vector<ir::Values>& by_slot) const {
  std::vector<ir::Values> gathered(shape_.turns);
  for (std::size_t k = 0; k < by_slot[0].size(); ++k) {
    const DType dtype = by_slot[0][k].type().scalar;
    std::vector<Words> fetched(shape_.turns);
    for (int half = 0; half < ir::words_in(dtype); ++half) {
      Words words(shape_.turns);
      std::ranges::transform(by_slot, words.begin(),
                             [&](const ir::Values& each) { return ir::to_words(each[k])[half]; });
      hold(words);
      for (int turn = 0; turn < shape_.turns; ++turn) {
        fetched[turn].emplace_back(words_[slot(turn)]);
      }
    }
    for (int turn = 0; turn < shape_.turns; ++turn) {
      gathered[turn].push_back(ir::from_words(dtype, fetched[turn]));
    }
  }
  return gathered;
}

}  // namespace variate::runtime
