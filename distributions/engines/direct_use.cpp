// Engine::start, step and skip, by which a user's kernel reads an engine directly.

#include <fmt/core.h>

#include "variate/distributions/engines/engine.hpp"
#include "variate/distributions/engines/points.hpp"
#include "variate/distributions/engines/recurrence.hpp"
#include "variate/distributions/keys/words.hpp"
#include "variate/ir/front/front.hpp"

namespace variate {
namespace {

/// The state of a counter-based engine: its key, its position, and the block that holds that.
class Counter {
 public:
  Counter(const Engine& engine, const EngineState& state) : engine_(engine), state_(state) {}

  static EngineState at(const Engine& engine, const KeyArg& key, Value<u64> position) {
    const Value<u64> index = position / words_per_block(engine);
    const Line<u32> block = engine.block(key, low_half(index), high_half(index));
    const std::array numbers = {key.seed, key.stream, position};
    return EngineState::generate(block_start + block.size(), [&](int k) {
      if (k >= block_start) {
        return block[k - block_start];
      }
      return k % 2 == 0 ? low_half(numbers[k / 2]) : high_half(numbers[k / 2]);
    });
  }

  EngineState skipped(Value<u64> count) const {
    return at(engine_, {number(0), number(1)}, position() + count);
  }

  EngineState next() const {
    const Value<u64> after = position() + 1;
    Var<EngineState> result(EngineState::generate(state_.size(), [&](int k) {
      const Value<u32> half = k % 2 == 0 ? low_half(after) : high_half(after);
      return k / 2 == 2 ? half : state_[k];
    }));
    if_(after % words_per_block(engine_) == 0, [&] { result = skipped(1); });
    return result;
  }

  AnyValue word() const {
    const Line<u32> block =
        Line<u32>::generate(engine_.block_words, [&](int k) { return state_[block_start + k]; });
    const Value<u32> place = cast<u32>(position() % words_per_block(engine_));
    if (engine_.word == DType::u32) {
      return block[place].any();
    }
    return join_halves(block[2 * place], block[2 * place + 1]).any();
  }

 private:
  static constexpr int block_start = 6;

  static int words_per_block(const Engine& engine) {
    return engine.block_words * 4 / size_of(engine.word);
  }

  Value<u64> number(int k) const { return join_halves(state_[2 * k], state_[2 * k + 1]); }
  Value<u64> position() const { return number(2); }

  const Engine& engine_;
  EngineState state_;
};

bool is_counter(const Engine& engine) {
  if (engine.kind == Engine::Kind::workgroup || engine.kind == Engine::Kind::quasi) {
    const std::string_view cure =
        engine.is_quasi() ? engine.points().use_in_kernel() : "Mtgp32State";
    throw InputError(fmt::format("{} has no state of one invocation's own; in a kernel, use {}",
                                 engine.name, cure));
  }
  return engine.kind == Engine::Kind::counter;
}

}  // namespace

EngineState Engine::start(const KeyArg& key, const Operand<u64>& offset) const {
  if (is_counter(*this)) {
    return Counter::at(*this, key, offset);
  }
  return skip(recurrence().start(key), offset);
}

EngineStep Engine::step(const EngineState& state) const {
  if (is_counter(*this)) {
    // As a function its branch is pure, so two steps may stand in one C++ expression.
    const auto next = [&](const EngineState& old) { return Counter(*this, old).next(); };
    return {call({std::string(name) + "_step", {"state"}}, next, state),
            Counter(*this, state).word()};
  }
  EngineState next = state;
  const std::vector<Value<u32>> parts = recurrence().take(next, 1);
  return {next, word == DType::u32 ? parts[0].any() : join_halves(parts[0], parts[1]).any()};
}

EngineState Engine::skip(const EngineState& state, const Operand<u64>& count) const {
  return is_counter(*this) ? Counter(*this, state).skipped(count) : recurrence().skip(state, count);
}

}  // namespace variate
