// LFSR113 is from L'Ecuyer, "Tables of maximally equidistributed combined LFSR generators" (1999),
// and is seeded as in rocRAND. taus_lcg has three Tausworthe words and a linear congruential one.
// It starts from a hash of the key, since CubeCL's own seeding depends on the shape of a launch.

#include "variate/distributions/engines/binary_jumps.hpp"
#include "variate/distributions/engines/built_in.hpp"
#include "variate/distributions/keys/key_mixing.hpp"
#include "variate/distributions/keys/words.hpp"
#include "variate/ir/front/front.hpp"

namespace variate {
namespace {

struct Component {
  int a;
  int b;
  int c;
  /// The bits below this are not part of the state, so a smaller word is as good as zero.
  u32 least;
};

constexpr std::array<Component, 4> lfsr113 = {
    {{6, 13, 18, 2}, {2, 27, 2, 8}, {13, 21, 7, 16}, {3, 12, 13, 128}}};
constexpr std::array<Component, 3> taus88 = {{{13, 19, 12, 2}, {2, 25, 4, 8}, {3, 11, 17, 16}}};

template <const auto& components, class Word>
std::vector<Word> tausworthe(std::vector<Word> z) {
  for (std::size_t k = 0; k < components.size(); ++k) {
    const auto [a, b, c, least] = components[k];
    z[k] = ((z[k] & (0 - least)) << c) ^ (((z[k] << a) ^ z[k]) >> b);
  }
  return z;
}

Value<u32> raised(Value<u32> word, const Component& component) {
  return select(word < component.least, word + component.least, word);
}

Value<u32> xor_of(const EngineState& z) {
  return z[0] ^ z[1] ^ z[2] ^ z[3];
}

class Lfsr113 final : public NarrowRecurrence {
 public:
  EngineState start(const KeyArg& key) const override {
    const auto word = [&](int k) { return raised(low_half(key.seed >> (16 * k)), lfsr113[k]); };
    return jumps_.skip_streams(EngineState::generate(4, word), key.stream);
  }

  EngineState step(const EngineState& state) const override {
    return call({"lfsr113_step", {"z"}}, linear_step, state);
  }

  EngineState skip(const EngineState& state, Value<u64> count) const override {
    return jumps_.skip_steps(state, count);
  }

  Value<u32> output(const EngineState& state) const override { return xor_of(state); }

 private:
  static constexpr BinaryStep linear_step = {4, tausworthe<lfsr113, u32>,
                                             tausworthe<lfsr113, Value<u32>>};
  Jumps jumps_ = binary_jumps("lfsr113", linear_step, 55);
};

class TausLcg final : public NarrowRecurrence {
 public:
  EngineState start(const KeyArg& key) const override {
    const KeyArg mixed = mixing::derive(key, Value<u64>(0), mixing::for_seeding);
    return {raised(low_half(mixed.seed), taus88[0]), raised(high_half(mixed.seed), taus88[1]),
            raised(low_half(mixed.stream), taus88[2]), high_half(mixed.stream)};
  }

  EngineState step(const EngineState& state) const override {
    const auto body = [](const EngineState& z) {
      return with_last_word(linear_step(z), z[3] * multiplier + increment);
    };
    return call({"taus_lcg_step", {"z"}}, body, state);
  }

  EngineState skip(const EngineState& state, Value<u64> count) const override {
    return with_last_word(jumps_.skip_steps(state, count),
                          call({"lcg_jump", {"x", "count"}}, skip_lcg, state[3], low_half(count)));
  }

  Value<u32> output(const EngineState& state) const override { return xor_of(state); }

 private:
  static constexpr u32 multiplier = 1664525;
  static constexpr u32 increment = 1013904223;

  /// Squares the map x -> a x + c for each bit of the count.
  static Value<u32> skip_lcg(Value<u32> start, Value<u32> count) {
    Var<u32> x(start, "x");
    Var<u32> a(multiplier, "a");
    Var<u32> c(increment, "c");
    for_<u32>(0, 32, [&](Value<u32> bit) {
      x = select(((count >> bit) & 1) != 0, a * x + c, x);
      c *= a + 1;
      a *= a;
    });
    return x;
  }

  static constexpr BinaryStep linear_step = {3, tausworthe<taus88, u32>,
                                             tausworthe<taus88, Value<u32>>};
  Jumps jumps_ = binary_jumps("taus88", linear_step, 64);
};

template <class Type>
const Recurrence& the() {
  static const auto& recurrence = *new Type;
  return recurrence;
}

}  // namespace

const Engine lfsr113_engine = {
    .name = "lfsr113",
    .summary = "sequential, as in rocRAND; weak: linear; seeds 2k and 2k + 1 are the same",
    .kind = Engine::Kind::sequential,
    .stream_bits = 57,
    .length_bits = 55,
    .recurrence = the<Lfsr113>,
};

const Engine taus_lcg_engine = {
    .name = "taus_lcg",
    .summary = "sequential, as in CubeCL and Burn; weak: its low bits are linear",
    .kind = Engine::Kind::sequential,
    .length_bits = 64,
    .recurrence = the<TausLcg>,
};

}  // namespace variate
