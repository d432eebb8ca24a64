#pragma once

#include <span>
#include <string_view>

#include "variate/distributions/key_arg.hpp"
#include "variate/ir/front/line.hpp"

namespace variate {

/// A source of random words. Its sequence for a key is its blocks, one after another.
struct Engine {
  std::string_view name;
  std::string_view summary;
  /// The type of its own words, which is the default dtype of `bits`.
  DType word = DType::u32;
  /// How many 32-bit words a block has: a power of two.
  int block_words = 1;
  /// Takes the block's 64-bit index in halves, as the upper one is often known for a whole tile.
  Line<u32> (*block)(const KeyArg& key, Value<u32> low, Value<u32> high) = nullptr;
};

/// The default first.
std::span<const Engine* const> engines();
const Engine& default_engine();
/// Throws an InputError that suggests the nearest name.
const Engine& find_engine(std::string_view name);

}  // namespace variate
