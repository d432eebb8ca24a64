#include "variate/distributions/engines/philox.hpp"

#include "variate/distributions/keys/words.hpp"
#include "variate/ir/front/function.hpp"

namespace variate {
namespace {

constexpr int rounds = 10;
constexpr std::array<u32, 2> multipliers = {0xd2511f53, 0xcd9e8d57};
constexpr std::array<u32, 2> key_steps = {0x9e3779b9, 0xbb67ae85};

Line<u32> one_round(const Line<u32>& x, const Line<u32>& key, Value<u32> number) {
  const auto key_word = [&](int k) { return key[k] + number * key_steps[k]; };
  return {key_word(0) ^ x[1] ^ mul_hi(x[2], multipliers[1]), x[2] * multipliers[1],
          key_word(1) ^ x[3] ^ mul_hi(x[0], multipliers[0]), x[0] * multipliers[0]};
}

Line<u32> all_rounds(Line<u32> x, const Line<u32>& key) {
  for (u32 round = 0; round < rounds; ++round) {
    const Line<u32> before = x.named("x" + std::to_string(round));
    x = call({"philox_round", {"x", "key", "i"}}, one_round, before, key, Value<u32>(round));
  }
  return x;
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
