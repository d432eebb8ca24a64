#include "variate/distributions/primitives/permuted.hpp"

#include "variate/distributions/engines/philox.hpp"
#include "variate/distributions/keys/key_mixing.hpp"
#include "variate/distributions/keys/words.hpp"
#include "variate/ir/front/front.hpp"

namespace variate {
namespace {

constexpr u32 most_shuffled = 16;

/// The fractional bits of the root of 11, after those in key_mixing.hpp.
constexpr u64 for_permutation = 0x510e527fade682d1;

/// 128 random bits for one permutation, which no other n, key or use shares.
Line<u32> bits_for(const KeyArg& key, Value<u64> n, Value<u64> number) {
  const Value<u64> seed = mixing::mix(key.seed + mixing::mix(n + for_permutation));
  const Value<u64> stream = mixing::mix(key.stream + seed);
  return philox4x32_10({low_half(number), high_half(number), low_half(stream), high_half(stream)},
                       {low_half(seed), high_half(seed)});
}

/// Follows one entry through a Fisher-Yates shuffle. The swaps are the mixed-radix digits of two
/// 64-bit fractions in turn, which uses less than 24 bits of each.
Value<u32> shuffled(Value<u32> start, Value<u32> n, const Line<u32>& bits) {
  Var<u32> place(start, "place");
  Var<u64> fraction(join_halves(bits[0], bits[1]), "fraction");
  Var<u64> other(join_halves(bits[2], bits[3]), "other_fraction");
  for_<u32>(1, n, [&](Value<u32> k) {
    const Value<u64> choices = cast<u64>(k + 1);
    const Value<u64> low = cast<u64>(low_half(fraction)) * choices;
    const Value<u64> high = cast<u64>(high_half(fraction)) * choices + (low >> 32);
    const Value<u32> partner = high_half(high).named("partner");
    place = select(place == k, partner, select(place == partner, k, place));
    fraction = other;
    other = join_halves(low_half(low), low_half(high));
  });
  return place;
}

/// A keyed hash whose upper bits are the good ones. The multipliers are MurmurHash3's.
Value<u32> scramble(Value<u32> x, Value<u32> first_key, Value<u32> second_key) {
  x = (x ^ first_key) * 0x85ebca6bU;
  return ((x ^ (x >> 15)) + second_key) * 0xc2b2ae35U;
}

/// A keyed bijection of [0, n), on the least rectangle of about equal sides that covers it. Its
/// width is a power of 2: were both sides odd, no round could be an odd permutation.
class Feistel {
 public:
  explicit Feistel(Value<u64> n) : n_(n) {
    const Value<u32> bits = 64 - cast<u32>(leading_zeros((n - 1) | most_shuffled));
    // The height stays within 2^31, so that adding two rows cannot overflow.
    width_bits_ = select(bits >= 63, 32, bits / 2).named("width_bits");
    height_ = (low_half((n - 1) >> cast<u64>(width_bits_)) + 1).named("height");
    // Every two rounds divide the correlation of two places by about the length of a side.
    turns_ = select(bits <= 12, Value<u32>(6), 3).named("turns");
  }

  /// On average it takes less than 1.2 passes to come back below n.
  Value<u64> operator()(Value<u64> start, const Line<u32>& keys) const {
    Var<u64> place(start, "place");
    loop([&] {
      place = pass(place, keys);
      break_if(place < n_);
    });
    return place;
  }

 private:
  Value<u64> pass(Value<u64> place, const Line<u32>& keys) const {
    const Value<u32> spare_bits = 32 - width_bits_;
    const Value<u32> mask = ~0U >> spare_bits;
    Var<u32> column(low_half(place) & mask, "column");
    Var<u32> row(low_half(place >> cast<u64>(width_bits_)), "row");
    for_<u32>(0, turns_, [&](Value<u32> turn) {
      const auto hash = [&](Value<u32> x, int k) {
        return scramble(x, keys[k] + turn * 0x9e3779b9U, rotl(keys[(k + 1) % 4], 5 * turn));
      };
      for (const int k : {0, 2}) {
        column = (column + (hash(row, k) >> spare_bits)) & mask;
        const Value<u32> sum = row + mul_hi(hash(column, k + 1), height_);
        row = min(sum, sum - height_);
      }
    });
    return (cast<u64>(row) << cast<u64>(width_bits_)) | cast<u64>(column);
  }

  Value<u64> n_;
  Value<u32> width_bits_;
  Value<u32> height_;
  Value<u32> turns_;
};

}  // namespace

sampling::Quotient sampling::divide(Value<u64> x, Value<u64> divisor) {
  // A multiplication stands for the division, and falls short by at most 1.
  const Value<u64> estimate = mul_hi(x, (~u64{0} / divisor).named("reciprocal"));
  const Value<u64> excess = x - estimate * divisor;
  return {estimate + cast<u64>(excess >= divisor), min(excess, excess - divisor)};
}

Value<u64> sampling::permuted(const KeyArg& key, Value<u64> n, Value<u64> number,
                              Value<u64> start) {
  const Line<u32> bits = bits_for(key, n, number);
  const Feistel feistel(n);
  Var<u64> place(0, "place");
  if_(
      n <= most_shuffled, [&] { place = cast<u64>(shuffled(low_half(start), low_half(n), bits)); },
      [&] { place = feistel(start, bits); });
  return place;
}

}  // namespace variate
