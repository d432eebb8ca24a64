// Random123's ARS: a few rounds of AES, whose round keys are two Weyl sequences. oneMKL's ARS5
// holds its seed and its position in the same words.

#include <array>

#include "variate/distributions/engines/built_in.hpp"
#include "variate/distributions/keys/words.hpp"
#include "variate/ir/front/aes.hpp"
#include "variate/ir/front/function.hpp"

namespace variate {
namespace {

constexpr std::array<u64, 2> key_steps = {0x9e3779b97f4a7c15, 0xbb67ae8584caa73b};

/// The upper half of ARS's key is 0.
Line<u32> round_key(Value<u64> seed, u64 round) {
  const Value<u64> lower = seed + round * key_steps[0];
  const Value<u64> upper = round * key_steps[1];
  return {low_half(lower), high_half(lower), low_half(upper), high_half(upper)};
}

template <int rounds>
Line<u32> all_rounds(const Line<u32>& counter, Value<u64> seed) {
  Line<u32> x = counter ^ round_key(seed, 0);
  for (int round = 1; round < rounds; ++round) {
    x = aes_round(x, round_key(seed, round));
  }
  return aes_last_round(x, round_key(seed, rounds));
}

template <int rounds>
Line<u32> block(const KeyArg& key, Value<u32> low, Value<u32> high) {
  const Line<u32> counter = {low, high, low_half(key.stream), high_half(key.stream)};
  return call({"ars" + std::to_string(rounds), {"counter", "seed"}}, all_rounds<rounds>, counter,
              key.seed);
}

}  // namespace

const Engine ars5_engine = {
    .name = "ars5",
    .summary = "counter-based, as in oneMKL and Random123; the fastest on a CPU with AES",
    .prefers_alias = true,
    .block_words = 4,
    .block = block<5>,
};

const Engine ars7_engine = {
    .name = "ars7",
    .summary = "ars5 with two more rounds, which is Random123's default",
    .prefers_alias = true,
    .block_words = 4,
    .block = block<7>,
};

}  // namespace variate
