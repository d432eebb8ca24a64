#include "variate/distributions/engines/philox.hpp"

#include "variate/distributions/words.hpp"
#include "variate/ir/front/function.hpp"

namespace variate {
namespace {

constexpr int rounds = 10;
constexpr std::array<u32, 2> multipliers = {0xd2511f53, 0xcd9e8d57};
constexpr std::array<u32, 2> key_steps = {0x9e3779b9, 0xbb67ae85};

Line<u32> one_round(const Line<u32>& x, const Line<u32>& key) {
  return {mul_hi(x[2], multipliers[1]) ^ x[1] ^ key[0], x[2] * multipliers[1],
          mul_hi(x[0], multipliers[0]) ^ x[3] ^ key[1], x[0] * multipliers[0]};
}

Line<u32> all_rounds(Line<u32> counter, const Line<u32>& key) {
  for (u32 round = 0; round < rounds; ++round) {
    const Line<u32> round_key = {key[0] + round * key_steps[0], key[1] + round * key_steps[1]};
    counter = call({"philox_round", {"x", "key"}}, one_round, counter, round_key);
  }
  return counter;
}

Line<u32> block(const KeyArg& key, Value<u32> low, Value<u32> high) {
  return philox4x32_10({low, high, low_half(key.stream), high_half(key.stream)},
                       {low_half(key.seed), high_half(key.seed)});
}

}  // namespace

Line<u32> philox4x32_10(const Line<u32>& counter, const Line<u32>& key) {
  return call({"philox4x32_10", {"counter", "key"}}, all_rounds, counter, key);
}

const Engine philox_engine = {
    .name = "philox4x32_10",
    .summary = "counter-based; the same words as cuRAND, rocRAND and Random123",
    .prefers_alias = true,
    .block_words = 4,
    .block = block,
};

}  // namespace variate
