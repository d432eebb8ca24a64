#pragma once

#include <memory>

#include "variate/distributions/engines/engine.hpp"
#include "variate/ir/front/buffer_parameter.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate {

// Sobol's sequence in Gray-code order. The plain engines ignore the key. The scrambled ones take
// from it a nested scrambling of each dimension, in Owen's manner, by a hash.

/// Direction vectors for some dimensions. Copies share them, and what each device holds of them.
class SobolDirections {
 public:
  static constexpr u64 max_dimensions = 21201;

  /// Joe and Kuo's. `word` is u32 or u64.
  static SobolDirections standard(DType word, u64 dimensions);

  /// Your own: as many vectors for each dimension in turn as a word has bits, and if you like a
  /// constant for each dimension, which is xored into all its words.
  explicit SobolDirections(std::span<const u32> vectors, std::span<const u32> constants = {});
  explicit SobolDirections(std::span<const u64> vectors, std::span<const u64> constants = {});

  DType word() const { return word_; }
  u64 dimensions() const { return dimensions_; }
  /// What a kernel's SobolArg takes.
  Buffer<u32> on(const Device& device) const;

 private:
  struct Copies;

  SobolDirections(DType word, u64 dimensions, std::function<std::vector<u32>()> build);

  DType word_;
  u64 dimensions_;
  std::shared_ptr<Copies> copies_;
};

/// SobolDirections inside a kernel. A dimension's word is all the state that it has.
template <class Word>
class SobolArg {
 public:
  static SobolArg declare(std::string_view name);

  /// The word of that point in that dimension, in time that is logarithmic in the point.
  Value<Word> at(Value<u64> point, Value<u32> dimension) const;
  /// From the word of `point`, that of the next point.
  Value<Word> step(Value<Word> word, Value<u64> point, Value<u32> dimension) const;
  /// What bit `bit` of a point's Gray code adds.
  Value<Word> direction(Value<u32> bit, Value<u32> dimension) const;

 private:
  explicit SobolArg(In<u32> table) : table_(table) {}

  In<u32> table_;
};

/// The scrambling of one dimension under one key.
template <class Word>
class OwenScramble {
 public:
  OwenScramble(const KeyArg& key, Value<u32> dimension);

  Value<Word> operator()(Value<Word> word) const;

 private:
  Line<Word> seeds_;
};

}  // namespace variate
