#pragma once

#include <functional>

#include "variate/distributions/engines/engine.hpp"
#include "variate/ir/front/table.hpp"

namespace variate {

/// The algorithm of a sequential engine.
class Recurrence {
 public:
  virtual ~Recurrence() = default;

  /// The state before the first word of the key's stream.
  virtual EngineState start(const KeyArg& key) const = 0;
  /// Moves `state` past `count` words, and returns them. A 64-bit one is two, the low half first.
  virtual std::vector<Value<u32>> take(EngineState& state, int count) const = 0;
  virtual EngineState skip(const EngineState& state, Value<u64> count) const = 0;

  /// Whether a skip by a known count costs no more than a step. `leap` is that skip.
  virtual bool can_leap() const { return false; }
  virtual EngineState leap(const EngineState& state, u64 count) const { return skip(state, count); }

  /// Distributions need uniform 32-bit words. If the engine's own are not, these say how many of
  /// them make one that is, and how.
  virtual int outputs_per_fair_word() const { return 1; }
  virtual Value<u32> fair_word(const std::vector<Value<u32>>& outputs) const { return outputs[0]; }

  /// Whether a seed leaves part of the state at zero for ever.
  virtual bool is_dead_seed(u64 /*seed*/) const { return false; }
};

/// A recurrence that steps, and then makes a 32-bit word of its new state.
class NarrowRecurrence : public Recurrence {
 public:
  std::vector<Value<u32>> take(EngineState& state, int count) const final;

  virtual EngineState step(const EngineState& state) const = 0;
  /// The word of the step that led to `state`.
  virtual Value<u32> output(const EngineState& state) const = 0;
};

/// An engine with room for every key and index, as XORWOW and the MRGs have.
constexpr Engine sequential_engine(std::string_view name, std::string_view summary,
                                   const Recurrence& (*recurrence)(), DType word = DType::u32) {
  return {.name = name,
          .summary = summary,
          .kind = Engine::Kind::sequential,
          .word = word,
          .length_bits = 64,
          .prefers_alias = true,
          .recurrence = recurrence};
}

/// Jump-ahead for a linear recurrence. Taking n steps is evaluating x^n, modulo the recurrence's
/// polynomial, at the step function. A table holds that for each hexadecimal digit of n.
class Jumps {
 public:
  /// A polynomial, in whatever encoding `Multiply` and `Apply` agree on.
  using Polynomial = std::vector<u32>;
  using Multiply = std::function<Polynomial(const Polynomial&, const Polynomial&)>;
  using Apply = std::function<EngineState(const EngineState&, const Line<u32>& polynomial)>;

  /// A stream is 2^stream_power steps.
  Jumps(std::string name, const Polynomial& x, const Multiply& multiply, int stream_power,
        Apply apply);
  /// A stream is as many steps as `stream` takes.
  Jumps(std::string name, const Polynomial& x, const Multiply& multiply, const Polynomial& stream,
        Apply apply);

  EngineState skip_steps(const EngineState& state, Value<u64> count) const;
  EngineState skip_streams(const EngineState& state, Value<u64> count) const;

 private:
  EngineState skip(const EngineState& state, Value<u64> count, Value<u32> first_row) const;

  std::string name_;
  Table<u32> table_;
  Apply apply_;
};

}  // namespace variate
