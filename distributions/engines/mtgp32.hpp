#pragma once

#include "variate/distributions/engines/engine.hpp"
#include "variate/ir/front/front.hpp"

namespace variate {

// From Saito and Matsumoto, "Variants of Mersenne Twister suitable for graphic processors" (2013).
// The sequence is that of 512 generators, seeded as in rocRAND, which take turns to give 256
// words.

/// One MTGP32 generator, which a workgroup of 256 invocations shares. All of them must make each
/// call, since the calls hold barriers.
class Mtgp32State {
 public:
  static constexpr u32 generators = 512;
  static constexpr u32 workgroup_size = 256;
  static constexpr u32 state_words = 351;

  /// Takes the generator's number, which is below `generators`. Then call `seed` or `load`.
  explicit Mtgp32State(Value<u32> generator, SourceLine where = SourceLine::here());

  void seed(Value<u64> seed);
  /// `load` and `store` move `state_words` words of a buffer, from `first` on.
  void load(const InOut<u32>& buffer, Value<u64> first);
  void store(const InOut<u32>& buffer, Value<u64> first) const;

  /// Advances by 256 words, and gives each invocation the one at its local index. Give each call a
  /// statement of its own.
  Value<u32> step();

 private:
  Element<u32> word(Value<u32> place) const;
  void for_own_words(const std::function<void(Value<u32>)>& action) const;

  Value<u32> generator_;
  Line<u32> parameters_;
  Shared<u32> ring_;
  /// The recursion's table of 16 words, and then the tempering's.
  Shared<u32> tables_;
  Var<u32> start_;
};

}  // namespace variate
