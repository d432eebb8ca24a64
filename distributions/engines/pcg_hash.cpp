// numr's engine: word i is hash(hash(seed ^ hash(i))), with a 32-bit hash made of one PCG step.

#include "variate/distributions/engines/built_in.hpp"
#include "variate/distributions/keys/key_mixing.hpp"
#include "variate/distributions/keys/words.hpp"
#include "variate/ir/front/function.hpp"

namespace variate {
namespace {

Value<u32> hash(Value<u32> word) {
  const auto body = [](Value<u32> x) {
    const Value<u32> s = (x * 747796405 + 2891336453U).named("s");
    const Value<u32> w = ((s ^ (s >> ((s >> 28) + 4))) * 277803737).named("w");
    return w ^ (w >> 22);
  };
  return call({"pcg_hash", {"x"}}, body, word);
}

Line<u32> block(const KeyArg& key, Value<u32> low, Value<u32> high) {
  // numr has no room for these. Their mix is 0 where they all are, which leaves its own words.
  const Value<u64> rest =
      mixing::mix(mixing::mix(key.stream) ^ join_halves(high, high_half(key.seed)));
  const Value<u32> start = hash(low_half(key.seed) ^ high_half(rest) ^ hash(low));
  return {hash(start ^ low_half(rest))};
}

}  // namespace

const Engine pcg_hash_engine = {
    .name = "pcg_hash",
    .summary = "counter-based, as in numr; weak: a permutation of the 32-bit words",
    .length_bits = 64,
    .block = block,
};

}  // namespace variate
