#include "variate/distributions/fill/element_words.hpp"

#include "variate/distributions/engines/philox.hpp"
#include "variate/distributions/key_mixing.hpp"
#include "variate/distributions/words.hpp"

namespace variate::sampling {
namespace {

using Words = std::vector<Value<u32>>;

/// The words from `run * count` on, where `count` is a power of two.
Words run_of_words(const Engine& engine, const KeyArg& key, Value<u64> run, int count) {
  Words words;
  if (count >= engine.block_words) {
    const int blocks = count / engine.block_words;
    for (int b = 0; b < blocks; ++b) {
      const Line<u32> block = engine.block(key, run * blocks + b).named("words");
      for (int k = 0; k < block.size(); ++k) {
        words.push_back(block[k]);
      }
    }
    return words;
  }
  const int runs_per_block = engine.block_words / count;
  const Line<u32> block = engine.block(key, run / runs_per_block).named("words");
  const Value<u32> place = cast<u32>(run) % runs_per_block;
  for (int k = 0; k < count; ++k) {
    const auto candidate = [&](int other) { return block[other * count + k]; };
    words.push_back(Line<u32>::generate(runs_per_block, candidate)[place]);
  }
  return words;
}

/// The bits from `run * count` on, where `count` is a power of two. Fewer than 32 are at the bottom
/// of one word.
Words run_of_bits(const Engine& engine, const KeyArg& key, Value<u64> run, int count) {
  if (count >= 32) {
    return run_of_words(engine, key, run, count / 32);
  }
  const int runs_per_word = 32 / count;
  const Value<u32> word = run_of_words(engine, key, run / runs_per_word, 1)[0];
  return {word >> (cast<u32>(run) % runs_per_word * count)};
}

Words cut_element(const Words& run, int element, int own_bits) {
  const int start = element * own_bits;
  if (own_bits >= 32) {
    return {run.begin() + start / 32, run.begin() + (start + own_bits) / 32};
  }
  return {(run[start / 32] >> (start % 32)) << (32 - own_bits)};
}

}  // namespace

std::vector<Words> own_words(const Engine& engine, const KeyArg& key, Value<u64> line,
                             int line_size, int own_bits) {
  // Only runs of a power of two line up with blocks, so a line of 12 is three runs of 4.
  const int run_size = line_size & -line_size;
  const int runs = line_size / run_size;
  std::vector<Words> elements;
  for (int r = 0; r < runs; ++r) {
    const Words run = run_of_bits(engine, key, line * runs + r, run_size * own_bits);
    for (int element = 0; element < run_size; ++element) {
      elements.push_back(cut_element(run, element, own_bits));
    }
  }
  return elements;
}

SideSequence::SideSequence(const KeyArg& key) {
  const Value<u64> seed = mixing::mix(key.seed + mixing::for_side_sequence);
  const Value<u64> stream = mixing::mix(key.stream + seed);
  key_ = Line<u32>{low_half(seed), high_half(seed)}.named("side_key");
  origin_ = {low_half(stream), high_half(stream)};
}

Value<u32> SideSequence::word(Value<u64> index, Value<u32> attempt, int number) const {
  const Line<u32> counter = {low_half(index), high_half(index), origin_[0] + attempt,
                             origin_[1] + number / 4};
  return philox4x32_10(counter, key_).named("side_words")[number % 4];
}

}  // namespace variate::sampling
