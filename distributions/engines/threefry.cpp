// Threefry with 20 rounds, from the same paper as Philox, with rocRAND's layout of keys and
// counters. With four words rocRAND departs from the paper: it changes partners only every second
// round.

#include <fmt/core.h>

#include "variate/distributions/engines/built_in.hpp"
#include "variate/distributions/keys/words.hpp"
#include "variate/ir/front/function.hpp"

namespace variate {
namespace {

/// For each of eight rounds, how far each pair of words turns.
using Rotations = std::array<std::array<int, 2>, 8>;

constexpr Rotations rotations_2x32 = {{{13}, {15}, {26}, {6}, {17}, {29}, {16}, {24}}};
constexpr Rotations rotations_2x64 = {{{16}, {42}, {12}, {31}, {16}, {32}, {24}, {21}}};
constexpr Rotations rotations_4x32 = {
    {{10, 26}, {11, 21}, {13, 27}, {23, 5}, {6, 20}, {17, 11}, {25, 10}, {18, 20}}};
constexpr Rotations rotations_4x64 = {
    {{14, 16}, {52, 57}, {23, 40}, {5, 37}, {25, 33}, {46, 12}, {58, 22}, {32, 32}}};

constexpr u64 key_parity = 0x1bd11bdaa9fc1a22;
constexpr int rounds_per_key = 4;
constexpr int keys = 5;

enum class Source { paper, rocrand };

struct Variant {
  const Rotations& rotations;
  Source source;
};

template <class Word>
Line<Word> four_rounds(const Line<Word>& line, Variant variant, int first_round) {
  std::vector<Value<Word>> x(line.size());
  for (int k = 0; k < line.size(); ++k) {
    x[k] = line[k];
  }
  for (int round = first_round; round < first_round + rounds_per_key; ++round) {
    const int changes_of_partner = variant.source == Source::paper ? round : round / 2;
    for (std::size_t pair = 0; pair < x.size() / 2; ++pair) {
      const std::size_t partner = (2 * (pair + changes_of_partner) + 1) % x.size();
      x[2 * pair] = x[2 * pair] + x[partner];
      x[partner] = rotl(x[partner], variant.rotations[round][pair]) ^ x[2 * pair];
    }
  }
  return x;
}

template <class Word>
Line<Word> all_rounds(const Line<Word>& counter, const Line<Word>& key, Variant variant) {
  const int size = key.size();
  Value<Word> parity = static_cast<Word>(key_parity >> (64 - 8 * sizeof(Word)));
  for (int k = 0; k < size; ++k) {
    parity = parity ^ key[k];
  }
  Line<Word> x = counter + key;
  for (int turn = 1; turn <= keys; ++turn) {
    const int first_round = (turn - 1) % 2 * rounds_per_key;
    const char* name = first_round == 0 ? "threefry_rounds_0_to_3" : "threefry_rounds_4_to_7";
    const auto rounds = [&](const Line<Word>& y) { return four_rounds(y, variant, first_round); };
    const Line<Word> next_key = Line<Word>::generate(size, [&](int k) {
      const int place = (turn + k) % (size + 1);
      return (place == size ? parity : key[place]) + (k == size - 1 ? turn : 0);
    });
    x = call({name, {"x"}}, rounds, x) + next_key;
  }
  return x;
}

/// The key's words are the seed, shifted right by equal steps.
template <class Word>
Line<Word> threefry(const Line<Word>& counter, Value<u64> seed, Variant variant) {
  const int size = counter.size();
  const auto key_word = [&](int k) { return cast<Word>(seed >> (k * 64 / size)); };
  const auto body = [&](const Line<Word>& x, const Line<Word>& key) {
    return all_rounds(x, key, variant);
  };
  return call({fmt::format("threefry{}x{}_20", size, 8 * sizeof(Word)), {"counter", "key"}}, body,
              counter, Line<Word>::generate(size, key_word));
}

Line<u32> halves(const Line<u64>& words) {
  const auto half = [&](int k) {
    return k % 2 == 0 ? low_half(words[k / 2]) : high_half(words[k / 2]);
  };
  return Line<u32>::generate(2 * words.size(), half);
}

Line<u32> block_2x32(const KeyArg& key, Value<u32> low, Value<u32> high) {
  return threefry<u32>({low, high + low_half(key.stream)}, key.seed,
                       {rotations_2x32, Source::paper});
}

template <Source source>
Line<u32> block_4x32(const KeyArg& key, Value<u32> low, Value<u32> high) {
  const Line<u32> counter = {low, high, low_half(key.stream), high_half(key.stream)};
  return threefry(counter, key.seed, {rotations_4x32, source});
}

/// With two words both sources agree. It is a template only to give the two engines different
/// addresses, by which fills tell them apart.
template <Source source>
Line<u32> block_2x64(const KeyArg& key, Value<u32> low, Value<u32> high) {
  const Line<u64> counter = {join_halves(low, high), key.stream};
  return halves(threefry(counter, key.seed, {rotations_2x64, source}));
}

template <Source source>
Line<u32> block_4x64(const KeyArg& key, Value<u32> low, Value<u32> high) {
  const Line<u64> counter = {join_halves(low, high), 0, key.stream, 0};
  return halves(threefry(counter, key.seed, {rotations_4x64, source}));
}

}  // namespace

const Engine threefry2x32_engine = {
    .name = "threefry2x32_20",
    .summary = "counter-based, as in rocRAND and Random123; 2^32 streams of 2^33 words",
    .stream_bits = 32,
    .length_bits = 33,
    .block_words = 2,
    .block = block_2x32,
};

const Engine threefry4x32_engine = {
    .name = "threefry4x32_20",
    .summary = "counter-based, as in rocRAND, which departs from the paper",
    .block_words = 4,
    .block = block_4x32<Source::rocrand>,
};

const Engine threefry2x64_engine = {
    .name = "threefry2x64_20",
    .summary = "counter-based, as in rocRAND and Random123",
    .word = DType::u64,
    .block_words = 4,
    .block = block_2x64<Source::rocrand>,
};

// Distributions take the paper's words, as they did in release 1.0.
const Engine threefry4x64_engine = {
    .name = "threefry4x64_20",
    .summary = "counter-based, as in rocRAND, which departs from the paper",
    .word = DType::u64,
    .block_words = 8,
    .block = block_4x64<Source::rocrand>,
    .fair_block = block_4x64<Source::paper>,
};

const Engine threefry4x32_random123_engine = {
    .name = "threefry4x32_20_random123",
    .summary = "counter-based, as in Random123",
    .block_words = 4,
    .block = block_4x32<Source::paper>,
};

const Engine threefry2x64_random123_engine = {
    .name = "threefry2x64_20_random123",
    .summary = "counter-based, as in Random123",
    .word = DType::u64,
    .block_words = 4,
    .block = block_2x64<Source::paper>,
};

const Engine threefry4x64_random123_engine = {
    .name = "threefry4x64_20_random123",
    .summary = "counter-based, as in Random123",
    .word = DType::u64,
    .block_words = 8,
    .block = block_4x64<Source::paper>,
};

}  // namespace variate
