#include "variate/distributions/engines/sobol.hpp"

#include "variate/distributions/engines/built_in.hpp"
#include "variate/distributions/engines/points.hpp"
#include "variate/distributions/keys/key_mixing.hpp"
#include "variate/distributions/keys/words.hpp"
#include "variate/ir/front/front.hpp"

namespace variate {
namespace {

template <class Word>
constexpr int width = 8 * sizeof(Word);

template <class Word>
Value<u32> trailing_zeros(Value<Word> x) {
  return cast<u32>(popcount(~x & (x - 1)));
}

template <class Word>
Value<Word> reverse_bits(Value<Word> word) {
  const auto body = [](Value<Word> x) {
    for (int span = 1; span < width<Word>; span *= 2) {
      const Word low_parts = ~Word{0} / ((Word{1} << span) + 1);
      x = ((x & low_parts) << span) | ((x >> span) & low_parts);
    }
    return x;
  };
  return call({"reverse_bits", {"x"}}, body, word);
}

/// A bijection in which each bit is flipped or not by a hash of the bits below it, after Laine and
/// Karras. Sums and products carry only upward, and an even factor leaves a bit out of its own
/// flip.
template <class Word>
Value<Word> flip_by_lower_bits(Value<Word> x, const Line<Word>& seeds) {
  const auto even = [](u64 constant) { return static_cast<Word>(constant) & ~Word{1}; };
  x = x ^ (x * even(mixing::for_fold_in | 2));
  x = (x + seeds[0]) * (seeds[1] | 1);
  x = x ^ (x * even(mixing::for_split));
  return x ^ (x * even(mixing::for_side_sequence));
}

constexpr Engine described(std::string_view name, std::string_view summary, DType word,
                           bool is_scrambled) {
  return {.name = name,
          .summary = summary,
          .kind = Engine::Kind::quasi,
          .word = word,
          .length_bits = word == DType::u32 ? 32 : 64,
          .is_scrambled = is_scrambled,
          .points = sampling::sobol_points};
}

}  // namespace

const Engine sobol32_engine =
    described("sobol32", "quasi-random; the size is points x dimensions", DType::u32, false);
const Engine sobol64_engine = described("sobol64", "sobol32 with 64-bit words", DType::u64, false);
const Engine scrambled_sobol32_engine =
    described("scrambled_sobol32", "sobol32, scrambled by the key", DType::u32, true);
const Engine scrambled_sobol64_engine =
    described("scrambled_sobol64", "sobol64, scrambled by the key", DType::u64, true);

template <class Word>
SobolArg<Word> SobolArg<Word>::declare(std::string_view name) {
  return SobolArg(In<u32>::declare(name));
}

/// In the table, each dimension has its direction vectors and then its constant.
template <class Word>
Value<Word> SobolArg<Word>::direction(Value<u32> bit, Value<u32> dimension) const {
  const Value<u32> place = dimension * (width<Word> + 1) + bit;
  if constexpr (width<Word> == 32) {
    return table_[place];
  } else {
    const Line<u32> halves = table_.load_line(2 * place, 2);
    return join_halves(halves[0], halves[1]);
  }
}

template <class Word>
Value<Word> SobolArg<Word>::at(Value<u64> point, Value<u32> dimension) const {
  Var<Word> word(direction(width<Word>, dimension), "word");
  Var<Word> gray(cast<Word>(point ^ (point >> 1)), "gray");
  loop([&] {
    break_if(gray == 0);
    word ^= direction(trailing_zeros<Word>(gray), dimension);
    gray &= gray - 1;
  });
  return word;
}

template <class Word>
Value<Word> SobolArg<Word>::step(Value<Word> word, Value<u64> point, Value<u32> dimension) const {
  return word ^ direction(trailing_zeros(cast<Word>(point + 1)), dimension);
}

template <class Word>
OwenScramble<Word>::OwenScramble(const KeyArg& key, Value<u32> dimension) {
  const KeyArg mixed = mixing::derive(key, cast<u64>(dimension), mixing::for_seeding);
  seeds_ = Line<Word>{cast<Word>(mixed.seed), cast<Word>(mixed.stream)}.named("scramble_seeds");
}

template <class Word>
Value<Word> OwenScramble<Word>::operator()(Value<Word> word) const {
  const auto body = [](Value<Word> x, const Line<Word>& seeds) {
    return reverse_bits(flip_by_lower_bits(reverse_bits(x), seeds));
  };
  return call({"owen_scramble", {"x", "seeds"}}, body, word, seeds_);
}

template class SobolArg<u32>;
template class SobolArg<u64>;
template class OwenScramble<u32>;
template class OwenScramble<u64>;

}  // namespace variate
