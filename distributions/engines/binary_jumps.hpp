#pragma once

#include "variate/distributions/engines/recurrence.hpp"

namespace variate {

/// A step made of shifts, masks and xors, which is linear over GF(2). Both members come from one
/// template, so the recurrence is still written once.
struct BinaryStep {
  int words;
  std::vector<u32> (*on_host)(std::vector<u32>);
  std::vector<Value<u32>> (*in_kernel)(std::vector<Value<u32>>);

  /// Steps the first `words` of a state, and keeps any others.
  EngineState operator()(const EngineState& state) const;
};

/// Finds the step's minimal polynomial, and the jumps from that.
Jumps binary_jumps(std::string name, BinaryStep step, int stream_power);

/// `state` with another last word.
EngineState with_last_word(const EngineState& state, Value<u32> word);

}  // namespace variate
