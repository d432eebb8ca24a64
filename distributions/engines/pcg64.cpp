// NumPy's PCG64: a linear congruential generator modulo 2^128 with O'Neill's XSL RR output, seeded
// through NumPy's SeedSequence. The state is the generator's number and then its increment. The
// number is kept one step ahead of NumPy's, so that a leap and a word need one product between
// them.

#include <array>
#include <vector>

#include "variate/distributions/engines/built_in.hpp"
#include "variate/distributions/engines/recurrence.hpp"
#include "variate/distributions/keys/words.hpp"
#include "variate/ir/front/function.hpp"

namespace variate {
namespace {

__extension__ using Number = unsigned __int128;

constexpr Number number_of(u64 high, u64 low) {
  return Number{high} << 64 | low;
}

/// Some steps, which take x to `factor * x + terms * increment`.
struct Steps {
  Number factor = 1;
  Number terms = 0;

  Steps then(const Steps& next) const {
    return {next.factor * factor, next.factor * terms + next.terms};
  }

  Steps times(Number count) const {
    Steps all;
    for (Steps power = *this; count != 0; count /= 2, power = power.then(power)) {
      all = count % 2 == 1 ? all.then(power) : all;
    }
    return all;
  }

  Jumps::Polynomial row() const {
    Jumps::Polynomial words(8);
    for (int k = 0; k < 4; ++k) {
      words[k] = static_cast<u32>(factor >> (32 * k));
      words[4 + k] = static_cast<u32>(terms >> (32 * k));
    }
    return words;
  }

  static Steps of_row(const Jumps::Polynomial& words) {
    Steps steps{0, 0};
    for (int k = 0; k < 4; ++k) {
      steps.factor |= Number{words[k]} << (32 * k);
      steps.terms |= Number{words[4 + k]} << (32 * k);
    }
    return steps;
  }
};

constexpr Steps one_step = {number_of(0x2360ed051fc65da4, 0x4385df649fccf645), 1};
/// How far NumPy's `jumped` goes: 2^128 over the golden ratio, made odd.
constexpr Number stream_distance = number_of(0x9e3779b97f4a7c15, 0xf39cc0605cedc835);

/// A number of 128 bits in a kernel.
struct Wide {
  Value<u64> low;
  Value<u64> high;

  static Wide constant(Number x) { return {static_cast<u64>(x), static_cast<u64>(x >> 64)}; }
  static Wide at(const Line<u32>& words, int first) {
    return {join_halves(words[first], words[first + 1]),
            join_halves(words[first + 2], words[first + 3])};
  }

  Wide operator+(const Wide& other) const {
    const Value<u64> sum = low + other.low;
    return {sum, high + other.high + cast<u64>(sum < other.low)};
  }

  Wide operator*(const Wide& other) const {
    return {low * other.low, mul_hi(low, other.low) + low * other.high + high * other.low};
  }
};

Wide number_in(const EngineState& state) {
  return Wide::at(state, 0);
}

Wide increment_in(const EngineState& state) {
  return Wide::at(state, 4);
}

EngineState with_number(const EngineState& state, const Wide& x) {
  return {low_half(x.low), high_half(x.low), low_half(x.high), high_half(x.high),
          state[4],        state[5],         state[6],         state[7]};
}

Wide stepped(const Wide& x, const Wide& increment) {
  const auto body = [](Value<u64> low, Value<u64> high, Value<u64> add_low, Value<u64> add_high) {
    const Wide next = Wide{low, high} * Wide::constant(one_step.factor) + Wide{add_low, add_high};
    return Line<u64>{next.low, next.high};
  };
  const Line<u64> next = call({"pcg64_step", {"low", "high", "add_low", "add_high"}}, body, x.low,
                              x.high, increment.low, increment.high);
  return {next[0], next[1]};
}

EngineState advanced(const EngineState& state, const Wide& factor, const Wide& terms) {
  return with_number(state, number_in(state) * factor + increment_in(state) * terms);
}

const Jumps& jumps() {
  const auto compose = [](const Jumps::Polynomial& a, const Jumps::Polynomial& b) {
    return Steps::of_row(a).then(Steps::of_row(b)).row();
  };
  const auto apply = [](const EngineState& state, const Line<u32>& row) {
    return advanced(state, Wide::at(row, 0), Wide::at(row, 4));
  };
  static const auto& table =
      *new Jumps("pcg64", one_step.row(), compose, one_step.times(stream_distance).row(), apply);
  return table;
}

/// SeedSequence's hash, whose constant moves on with each use.
class Hash {
 public:
  Hash(u32 constant, u32 factor) : constant_(constant), factor_(factor) {}

  Value<u32> operator()(Value<u32> x) {
    const Value<u32> salted = x ^ constant_;
    constant_ *= factor_;
    return folded(salted * constant_);
  }

  static Value<u32> folded(Value<u32> x) { return x ^ (x >> 16); }

 private:
  u32 constant_;
  u32 factor_;
};

/// `SeedSequence(seed).generate_state(8)`. It pads the seed with zeros, so its length is no matter.
Line<u32> seed_sequence(Value<u64> seed) {
  std::array<Value<u32>, 4> pool = {low_half(seed), high_half(seed), 0, 0};
  Hash into_pool(0x43b0d7e5, 0x931e8875);
  for (Value<u32>& word : pool) {
    word = into_pool(word);
  }
  for (const Value<u32>& source : pool) {
    for (Value<u32>& word : pool) {
      if (&word != &source) {
        word = Hash::folded(word * 0xca01f9dd - into_pool(source) * 0x4973f715);
      }
    }
  }
  Hash out_of_pool(0x8b51f9dd, 0x58f38ded);
  return Line<u32>::generate(8, [&](int k) { return out_of_pool(pool[k % pool.size()]); });
}

EngineState seeded(Value<u64> seed) {
  const Line<u32> words = seed_sequence(seed);
  // Of each two 64-bit words, the first is the upper half.
  const auto wide_at = [&](int first) {
    const Wide swapped = Wide::at(words, first);
    return Wide{swapped.high, swapped.low};
  };
  const Wide sequence = wide_at(4);
  const Wide increment = {sequence.low << 1 | 1, sequence.high << 1 | sequence.low >> 63};
  const Wide x = stepped(stepped(wide_at(0) + increment, increment), increment);
  return {low_half(x.low),          high_half(x.low),         low_half(x.high),
          high_half(x.high),        low_half(increment.low),  high_half(increment.low),
          low_half(increment.high), high_half(increment.high)};
}

class Pcg64 final : public Recurrence {
 public:
  EngineState start(const KeyArg& key) const override {
    return jumps().skip_streams(call({"pcg64_seed", {"seed"}}, seeded, key.seed), key.stream);
  }

  std::vector<Value<u32>> take(EngineState& state, int count) const override {
    std::vector<Value<u32>> halves;
    Wide x = number_in(state);
    for (int k = 0; k < count; ++k) {
      const Value<u64> word = rotl(x.high ^ x.low, 0 - (x.high >> 58)).named("word");
      halves.insert(halves.end(), {low_half(word), high_half(word)});
      x = stepped(x, increment_in(state));
    }
    state = with_number(state, x);
    return halves;
  }

  EngineState skip(const EngineState& state, Value<u64> count) const override {
    return jumps().skip_steps(state, count);
  }

  bool can_leap() const override { return true; }

  /// The increment's product is the same in each turn of a loop, so compilers lift it out.
  EngineState leap(const EngineState& state, u64 count) const override {
    const Steps steps = one_step.times(count);
    return advanced(state, Wide::constant(steps.factor), Wide::constant(steps.terms));
  }
};

const Recurrence& as_in_numpy() {
  static const auto& recurrence = *new Pcg64;
  return recurrence;
}

}  // namespace

const Engine pcg64_engine = sequential_engine(
    "pcg64", "sequential; the same words as NumPy's default_rng", as_in_numpy, DType::u64);

}  // namespace variate
