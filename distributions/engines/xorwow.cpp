// From Marsaglia, "Xorshift RNGs" (2003). The state is five xorshift words and then a counter.
// rocRAND and cuRAND differ only in their seeding.

#include "variate/distributions/engines/binary_jumps.hpp"
#include "variate/distributions/engines/built_in.hpp"
#include "variate/distributions/keys/words.hpp"
#include "variate/ir/front/function.hpp"

namespace variate {
namespace {

constexpr u32 counter_step = 362437;

template <class Word>
std::vector<Word> xorshift(std::vector<Word> x) {
  const Word t = x[0] ^ (x[0] >> 2);
  return {x[1], x[2], x[3], x[4], x[4] ^ (x[4] << 4) ^ t ^ (t << 1)};
}

constexpr BinaryStep linear_step = {5, xorshift<u32>, xorshift<Value<u32>>};

const Jumps& jumps() {
  static const auto& table = *new Jumps(binary_jumps("xorwow", linear_step, 67));
  return table;
}

/// For each half of the seed: what it is xored with, and then multiplied by.
struct Salt {
  std::array<u32, 2> masks;
  std::array<u32, 2> factors;
};

class Xorwow final : public NarrowRecurrence {
 public:
  explicit Xorwow(Salt salt) : salt_(salt) {}

  EngineState start(const KeyArg& key) const override {
    const Value<u32> a = (low_half(key.seed) ^ salt_.masks[0]) * salt_.factors[0];
    const Value<u32> b = (high_half(key.seed) ^ salt_.masks[1]) * salt_.factors[1];
    const EngineState seeded = {123456789 + a, 362436069 ^ a, 521288629 + b,
                                88675123 ^ b,  5783321 + a,   6615241 + a + b};
    // A stream is a multiple of 2^32 steps, after which the counter is where it was.
    return jumps().skip_streams(seeded, key.stream);
  }

  EngineState step(const EngineState& state) const override {
    const auto body = [](const EngineState& x) {
      return with_last_word(linear_step(x), x[5] + counter_step);
    };
    return call({"xorwow_step", {"x"}}, body, state);
  }

  EngineState skip(const EngineState& state, Value<u64> count) const override {
    return with_last_word(jumps().skip_steps(state, count),
                          state[5] + low_half(count) * counter_step);
  }

  Value<u32> output(const EngineState& state) const override { return state[4] + state[5]; }

 private:
  Salt salt_;
};

const Recurrence& as_in_rocrand() {
  static const auto& recurrence = *new Xorwow({{0x2c7f967f, 0xa03697cb}, {1228688033, 2073658381}});
  return recurrence;
}

const Recurrence& as_in_curand() {
  static const auto& recurrence = *new Xorwow({{0xaad26b49, 0xf7dcefdd}, {1099087573, 2591861531}});
  return recurrence;
}

}  // namespace

const Engine xorwow_engine =
    sequential_engine("xorwow", "sequential, as in rocRAND; weak: linear", as_in_rocrand);
const Engine xorwow_curand_engine =
    sequential_engine("xorwow_curand", "xorwow, seeded as in cuRAND", as_in_curand);

}  // namespace variate
