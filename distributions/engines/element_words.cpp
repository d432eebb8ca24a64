#include "variate/distributions/engines/element_words.hpp"

#include "variate/distributions/engines/philox.hpp"
#include "variate/distributions/engines/recurrence.hpp"
#include "variate/distributions/keys/key_mixing.hpp"
#include "variate/distributions/keys/words.hpp"
#include "variate/ir/front/function.hpp"

namespace variate::sampling {
namespace {

using Words = std::vector<Value<u32>>;

struct Blocks {
  int size;
  std::function<Line<u32>(Value<u64>)> at;
};

Value<u64> mix(Value<u64> x) {
  return call({"mix_u64", {"x"}}, mixing::mix<Value<u64>>, x);
}

Blocks blocks_for(const Engine& engine, const KeyArg& key, const LinePlace& line, int own_bits,
                  bool wants_fair) {
  const int block_bits = 32 * engine.block_words;
  const auto block_of = [=](Value<u64> element) {
    return own_bits < block_bits ? element / (block_bits / own_bits)
                                 : element * (own_bits / block_bits);
  };
  const auto block = wants_fair && engine.fair_block != nullptr ? engine.fair_block : engine.block;
  const auto at = [&, block_of, block](Value<u64> index) {
    const Value<u32> high = high_half(line.tile ? block_of(*line.tile) : index);
    return block(key, low_half(index), high).named("words");
  };
  return {engine.block_words, at};
}

/// The words from `run * count` on, where `count` is a power of two.
Words run_of_words(const Blocks& blocks, Value<u64> run, int count) {
  Words words;
  if (count >= blocks.size) {
    const int blocks_per_run = count / blocks.size;
    for (int b = 0; b < blocks_per_run; ++b) {
      const Line<u32> block = blocks.at(run * blocks_per_run + b);
      for (int k = 0; k < block.size(); ++k) {
        words.push_back(block[k]);
      }
    }
    return words;
  }
  const int runs_per_block = blocks.size / count;
  const Line<u32> block = blocks.at(run / runs_per_block);
  const Value<u32> place = cast<u32>(run) % runs_per_block;
  for (int k = 0; k < count; ++k) {
    const auto candidate = [&](int other) { return block[other * count + k]; };
    words.push_back(Line<u32>::generate(runs_per_block, candidate)[place]);
  }
  return words;
}

/// The bits from `run * count` on, where `count` is a power of two. Fewer than 32 are at the bottom
/// of one word.
Words run_of_bits(const WordRuns& words, Value<u64> run, int count) {
  if (count >= 32) {
    return words(run, count / 32);
  }
  const int runs_per_word = 32 / count;
  const Value<u32> word = words(run / runs_per_word, 1)[0];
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

int StateReader::steps_per_word() const {
  const bool is_reshaped = wants_fair_ && engine_.kind == Engine::Kind::sequential;
  return is_reshaped ? engine_.recurrence().outputs_per_fair_word() : 1;
}

EngineState StateReader::seek(const KeyArg& key, Value<u64> run, int count) const {
  if (is_wide()) {
    return engine_.start(key, count % 2 == 0 ? run * (count / 2) : run * count / 2);
  }
  return engine_.start(key, run * count * steps_per_word());
}

Words StateReader::take(EngineState& state, Value<u64> run, int count) const {
  const Recurrence& recurrence = engine_.recurrence();
  if (is_wide() && count > 1) {
    return recurrence.take(state, count / 2);
  }
  if (is_wide()) {
    EngineState next = state;
    const Words halves = recurrence.take(next, 1);
    const Value<bool> is_upper = ((low_half(run) & 1) != 0).named("is_upper");
    state = select(is_upper, next, state);
    return {select(is_upper, halves[1], halves[0])};
  }
  Words words(count);
  for (Value<u32>& word : words) {
    const Words outputs = recurrence.take(state, steps_per_word());
    word = wants_fair_ ? recurrence.fair_word(outputs) : outputs[0];
  }
  return words;
}

bool StateReader::can_leap() const {
  return engine_.recurrence().can_leap();
}

EngineState StateReader::leap(const EngineState& state, u64 count) const {
  return engine_.recurrence().leap(state, is_wide() ? count / 2 : count * steps_per_word());
}

WordRuns words_from(const StateReader& reader, Var<EngineState>& state) {
  return [&](Value<u64> run, int count) {
    EngineState next = state;
    Words words = reader.take(next, run, count);
    state = next;
    return words;
  };
}

WordRuns random_access(const Engine& engine, const StateReader& reader, const KeyArg& key,
                       const LinePlace& line, int own_bits) {
  if (engine.kind == Engine::Kind::counter) {
    return std::bind_front(run_of_words,
                           blocks_for(engine, key, line, own_bits, reader.wants_fair()));
  }
  return [reader, key](Value<u64> run, int count) {
    EngineState state = reader.seek(key, run, count);
    return reader.take(state, run, count);
  };
}

std::vector<Words> own_words(const WordRuns& runs, const LinePlace& line, int own_bits) {
  // Only runs of a power of two line up with blocks, so a line of 12 is three runs of 4.
  const int run_size = line.size & -line.size;
  const int run_count = line.size / run_size;
  std::vector<Words> elements;
  for (int r = 0; r < run_count; ++r) {
    const Words run = run_of_bits(runs, line.index * run_count + r, run_size * own_bits);
    for (int element = 0; element < run_size; ++element) {
      elements.push_back(cut_element(run, element, own_bits));
    }
  }
  return elements;
}

std::vector<Words> skewed_words(const WordRuns& runs, const LinePlace& line, int own_bits,
                                int block_bits) {
  const int per_block = std::clamp(block_bits / own_bits, 1, line.size);
  std::vector<Words> elements;
  for (int block = 0; block <= line.size / per_block; ++block) {
    const LinePlace aligned{*line.skewed_first / per_block + block, per_block};
    std::ranges::copy(own_words(runs, aligned, own_bits), std::back_inserter(elements));
  }
  for (int shift = per_block / 2; shift > 0; shift /= 2) {
    const Value<bool> moves = (cast<u32>(*line.skewed_first) & shift) != 0;
    for (int k = 0; k < line.size + shift - 1; ++k) {
      for (std::size_t w = 0; w < elements[k].size(); ++w) {
        elements[k][w] = select(moves, elements[k + shift][w], elements[k][w]);
      }
    }
  }
  elements.resize(line.size);
  return elements;
}

SideSequence::SideSequence(const KeyArg& key) {
  const Value<u64> seed = mix(key.seed + mixing::for_side_sequence).named("side_seed");
  const Value<u64> stream = mix(key.stream + seed).named("side_stream");
  key_ = Line<u32>{low_half(seed), high_half(seed)}.named("side_key");
  origin_ = {low_half(stream), high_half(stream)};
}

Value<u32> SideSequence::word(Value<u64> index, Value<u32> attempt, int number) const {
  const Line<u32> counter = {low_half(index), high_half(index), origin_[0] + attempt,
                             origin_[1] + number / 4};
  return philox4x32_10(counter, key_).named("side_words")[number % 4];
}

}  // namespace variate::sampling
