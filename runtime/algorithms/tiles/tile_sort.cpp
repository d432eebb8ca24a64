#include "variate/runtime/algorithms/tiles/tile_sort.hpp"

#include "variate/ir/core/half.hpp"
#include "variate/runtime/algorithms/tiles/tile.hpp"
#include "variate/runtime/algorithms/tiles/tree.hpp"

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

AnyValue last_key(DType dtype, bool is_descending) {
  const u64 ones = ir::all_ones(dtype);
  const u64 sign = ones / 2 + 1;
  u64 bits = is_descending ? 0 : ones;
  if (is_float(dtype)) {
    bits = is_descending ? sign | greatest_number(dtype) : ones;
  } else if (is_signed(dtype)) {
    bits ^= sign;
  }
  return ir::constant(dtype, bits, SourceLine::here());
}

int most_sort_turns(const Abilities& abilities) {
  return abilities.shared_bytes < max_shared_bytes ? 2 : 16;
}

TileSort::TileSort(int turns)
    : shape_{radix, turns},
      words_{Shared<u32>("words", shape_.size()), Shared<u32>("other_words", shape_.size())},
      counts_("counts", subgroups * radix) {}

Value<u32> TileSort::position(int turn) const {
  return offset_in_tile(shape_, turn);
}

TileSort::Words TileSort::positions() const {
  Words all(shape_.turns);
  for (int turn = 0; turn < shape_.turns; ++turn) {
    all[turn] = position(turn);
  }
  return all;
}

/// Ballots find the lanes that share a digit, and the last of them counts for all.
TileSort::Words TileSort::rank_in_subgroup(const Words& digits, Value<u32> counters) const {
  const Subgroup subgroup;
  const Value<u32> lanes_below = (Value<u32>(1) << subgroup.lane()) - 1;
  Words ranks;
  for (const Value<u32>& digit : digits) {
    Value<u32> peers = ~0U;
    for (int bit = 0; bit < 8; ++bit) {
      const Value<i32> as_sign = cast<i32>(digit << (31 - bit));
      peers = peers & ~(subgroup.ballot(as_sign < 0) ^ cast<u32>(as_sign >> 31));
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

TileSort::Ranking TileSort::rank(const Words& digits) const {
  const Value<u32> own = local_index();
  for (u32 subgroup = 0; subgroup < subgroups; ++subgroup) {
    counts_[own + subgroup * radix] = 0;
  }
  barrier();
  const Value<u32> counters = own / max_subgroup_width * radix;
  Words ranks = rank_in_subgroup(digits, counters);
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
    ranks[turn] = ranks[turn] + counts_[counters + digits[turn]];
  }
  return {ranks, start};
}

TileSort::Words TileSort::order(const ir::Values& keys, int bytes, u32 run) const {
  const Shared<u32>& key_words = words_[0];
  const Shared<u32>& order = words_[1];
  std::vector<Var<u32>> sources;
  sources.reserve(shape_.turns);
  for (const Value<u32>& own : positions()) {
    sources.emplace_back(own, "source");
  }
  const auto pass = [&](const std::function<Value<u32>(Value<u32>)>& digit_of) {
    Words digits(shape_.turns);
    std::ranges::transform(sources, digits.begin(), digit_of);
    const Words ranks = rank(digits).ranks;
    for (int turn = 0; turn < shape_.turns; ++turn) {
      order[ranks[turn]] = sources[turn];
    }
    barrier();
    for (int turn = 0; turn < shape_.turns; ++turn) {
      sources[turn] = order[position(turn)];
    }
  };
  for (int half = 0; half * 4 < bytes; ++half) {
    for (int turn = 0; turn < shape_.turns; ++turn) {
      key_words[position(turn)] = ir::to_words(keys[turn])[half];
    }
    barrier();
    for_<u32>(0, 8 * std::min(bytes, 4), 8, [&](Value<u32> shift) {
      pass([&](Value<u32> source) { return (key_words[source] >> shift) % radix; });
    });
  }
  if (run < shape_.size()) {
    pass([&](Value<u32> source) { return source / run; });
  }
  return {sources.begin(), sources.end()};
}

std::vector<ir::Values> TileSort::scatter(const std::vector<ir::Values>& elements,
                                          const Words& ranks) const {
  return exchange(elements, ranks, positions());
}

std::vector<ir::Values> TileSort::gather(const std::vector<ir::Values>& elements,
                                         const Words& sources) const {
  return exchange(elements, positions(), sources);
}

std::vector<ir::Values> TileSort::exchange(const std::vector<ir::Values>& elements, const Words& to,
                                           const Words& from) const {
  std::vector<ir::Values> moved(shape_.turns);
  std::size_t passed = 0;
  for (std::size_t k = 0; k < elements[0].size(); ++k) {
    const DType dtype = elements[0][k].type().scalar;
    std::vector<Words> fetched(shape_.turns);
    for (int half = 0; half < ir::words_in(dtype); ++half) {
      const Shared<u32>& words = words_[passed++ % 2];
      for (int turn = 0; turn < shape_.turns; ++turn) {
        words[to[turn]] = ir::to_words(elements[turn][k])[half];
      }
      barrier();
      for (int turn = 0; turn < shape_.turns; ++turn) {
        fetched[turn].emplace_back(words[from[turn]]);
      }
    }
    for (int turn = 0; turn < shape_.turns; ++turn) {
      moved[turn].push_back(ir::from_words(dtype, fetched[turn]));
    }
  }
  return moved;
}

}  // namespace variate::runtime
