#pragma once

#include <memory>

#include "variate/distributions/engines/engine.hpp"
#include "variate/ir/front/buffer_parameter.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate {

// Sobol's sequence in Gray-code order. The plain engines ignore the key. The scrambled ones take
// from it a nested scrambling of each dimension, in Owen's manner, by a hash.

/// The direction vectors of a Sobol sequence. Copies share them, and their uploads to devices.
class SobolDirections {
 public:
  static constexpr u64 max_dimensions = 21201;

  /// Joe and Kuo's vectors, which fills use by default. `word` is u32 or u64.
  static SobolDirections standard(DType word, u64 dimensions);

  /// Your own vectors: 32 or 64 for each dimension in turn, as a word has bits. Each dimension may
  /// also have a constant, which is xored into all its words.
  explicit SobolDirections(std::span<const u32> vectors, std::span<const u32> constants = {});
  explicit SobolDirections(std::span<const u64> vectors, std::span<const u64> constants = {});

  DType word() const { return word_; }
  u64 dimensions() const { return dimensions_; }
  /// The buffer to pass for a kernel's SobolArg.
  Buffer<u32> on(const Device& device) const;

 private:
  struct Copies;

  SobolDirections(DType word, u64 dimensions, std::function<std::vector<u32>()> build);

  DType word_;
  u64 dimensions_;
  std::shared_ptr<Copies> copies_;
};

/// SobolDirections as a kernel's parameter. A dimension needs no state but its current word.
template <class Word>
class SobolArg {
 public:
  /// Internal.
  static SobolArg declare(std::string_view name);
  /// Internal.
  explicit SobolArg(In<u32> table) : table_(table) {}

  /// The word of that point in that dimension, in time that is logarithmic in the point.
  Value<Word> at(Value<u64> point, Value<u32> dimension) const;
  /// Turns the word of `point` into that of the next point.
  Value<Word> step(Value<Word> word, Value<u64> point, Value<u32> dimension) const;
  /// The vector that is xored in when that bit of a point's Gray code is set.
  Value<Word> direction(Value<u32> bit, Value<u32> dimension) const;

 private:
  In<u32> table_;
};

/// Scrambles the words of one dimension under one key, as the scrambled Sobol engines do.
template <class Word>
class OwenScramble {
 public:
  OwenScramble(const KeyArg& key, Value<u32> dimension);

  Value<Word> operator()(Value<Word> word) const;

 private:
  Line<Word> seeds_;
};

}  // namespace variate
