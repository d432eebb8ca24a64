#pragma once

#include <functional>
#include <vector>

#include "variate/distributions/engines/engine.hpp"
#include "variate/ir/front/var.hpp"

namespace variate::sampling {

// Which random words belong to which element. With the samplers, this fixes every value.

/// The `count` words from `run * count` on, where `count` is a power of two.
using WordRuns = std::function<std::vector<Value<u32>>(Value<u64> run, int count)>;

/// Reads an engine as 32-bit words: raw ones for `bits`, or fair (uniform) ones for distributions.
class StateReader {
 public:
  StateReader(const Engine& engine, bool wants_fair) : engine_(engine), wants_fair_(wants_fair) {}

  bool wants_fair() const { return wants_fair_; }
  int steps_per_word() const;
  /// The state from which to take the words from `run * count` on.
  EngineState seek(const KeyArg& key, Value<u64> run, int count) const;
  /// Takes those words, where `count` is a power of two, and moves `state` past them. A 64-bit word
  /// is passed with its upper half.
  std::vector<Value<u32>> take(EngineState& state, Value<u64> run, int count) const;

  /// Whether `leap` may be called.
  bool can_leap() const;
  /// The state `count` words on, for the cost of a step. They must make whole words of the engine.
  EngineState leap(const EngineState& state, u64 count) const;

 private:
  bool is_wide() const { return engine_.word == DType::u64; }

  const Engine& engine_;
  bool wants_fair_;
};

/// Takes words from a state that the caller keeps. Both arguments must outlive the result.
WordRuns words_from(const StateReader& reader, Var<EngineState>& state);

/// A line of consecutive elements, from `index * size` on.
struct LinePlace {
  Value<u64> index;
  int size = 1;
  /// The first element of an aligned tile that holds the line, whose size is a power of two up to
  /// 2^26. If it is known, the work on the counter's upper half is done once for the tile.
  std::optional<Value<u64>> tile = std::nullopt;
  /// Supplies the line's words, in order, if the caller already has them.
  WordRuns words = {};
  /// If it is set, the line starts at this element instead. Its size is then a power of two.
  std::optional<Value<u64>> skewed_first = std::nullopt;
};

/// Computes that line's words from the key, for a counter-based or a sequential engine.
WordRuns random_access(const Engine& engine, const StateReader& reader, const KeyArg& key,
                       const LinePlace& line, int own_bits);

/// The own words of each element of a line. Element i owns the bits from i * own_bits on.
std::vector<std::vector<Value<u32>>> own_words(const WordRuns& runs, const LinePlace& line,
                                               int own_bits);

/// The same for a skewed line, which is cut from whole blocks of `block_bits`.
std::vector<std::vector<Value<u32>>> skewed_words(const WordRuns& runs, const LinePlace& line,
                                                  int own_bits, int block_bits);

/// Words for retries and extra bits, from Philox under a key that is derived from the element's.
/// The counter holds the element's index, the attempt and the block, so no two elements under one
/// key share one.
class SideSequence {
 public:
  explicit SideSequence(const KeyArg& key);

  Value<u32> word(Value<u64> index, Value<u32> attempt, int number) const;

 private:
  Line<u32> key_;
  Line<u32> origin_;
};

}  // namespace variate::sampling
