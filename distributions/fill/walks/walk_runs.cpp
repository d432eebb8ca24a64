#include <algorithm>

#include <fmt/core.h>

#include "variate/distributions/fill/walks/walk.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/support/round_up.hpp"

namespace variate::sampling {
namespace {

/// A jump costs about as much as a thousand values. Neighbouring invocations store far apart, so a
/// line should fill whole sectors of memory by itself.
Tuning usual_for_runs(const LineSampler& sampler, DeviceKind device) {
  const int line = std::min(max_line_size,
                            (sampler.may_reject() ? 128 : 512) / std::max(sampler.own_bits(), 32));
  const bool is_interpreted = device == DeviceKind::interpreter;
  return {line, is_interpreted ? 1024 : 4096, 1, device == DeviceKind::gpu ? 64 : 32};
}

/// An engine that can leap has a cheap jump too, and its neighbours store side by side.
Tuning usual_for_leaps(const LineSampler& sampler, DeviceKind device) {
  const int line = std::clamp(128 / sampler.own_bits(), 1, max_line_size);
  return device == DeviceKind::gpu ? Tuning{line, 512, 1, 128} : Tuning{line, 1024, 1, 32};
}

Tuning complete(Tuning asked, const LineSampler& sampler, DeviceKind device) {
  const bool leaps = sampler.reader().can_leap();
  Tuning tuning =
      complete_tuning(asked, (leaps ? usual_for_leaps : usual_for_runs)(sampler, device));
  // A state cannot stop inside a word, so a line must take whole words.
  tuning.line_size =
      round_up(tuning.line_size, std::max(1, bits_of(sampler.engine().word) / sampler.own_bits()));
  tuning.values_per_thread = std::min(round_up(tuning.values_per_thread, tuning.line_size),
                                      max_values_per_thread / tuning.line_size * tuning.line_size);
  return tuning;
}

/// Stores the lines of one iteration, in which neighbouring invocations' lines are a run apart.
///
/// A GPU takes as long over a lone 16-byte store as over several adjacent ones. So a large
/// workgroup transposes its lines through shared memory, and neighbours store the pieces of one
/// line.
class TurnStore {
 public:
  explicit TurnStore(const Skeleton& skeleton) : skeleton_(skeleton) {
    const Tuning& tuning = skeleton.tuning();
    const DType dtype = skeleton.sampler().dtype();
    const int line_bytes = tuning.line_size * size_of(dtype);
    const bool has_pieces =
        size_of(dtype) >= 4 && line_bytes > piece_bytes && line_bytes % piece_bytes == 0;
    if (has_pieces && tuning.workgroup_size >= 64 && tuning.workgroup_size * line_bytes <= 8192) {
      staged_ = AnyArray::shared("staged", dtype, tuning.workgroup_size * pitch());
    }
  }

  /// `position` is that of the first invocation's line.
  void operator()(Value<u64> position, AnyValue line) const {
    const Tuning& tuning = skeleton_.tuning();
    if (!staged_) {
      skeleton_.store_clipped(position + cast<u64>(local_index()) * tuning.values_per_thread, line);
      return;
    }
    for (int k = 0; k < tuning.line_size; ++k) {
      staged_->store(local_index() * pitch() + k, ir::extract(line, k, SourceLine::here()));
    }
    barrier();
    const int piece_size = piece_bytes / size_of(line.type().scalar);
    const int pieces = tuning.line_size / piece_size;
    for (int round = 0; round < pieces; ++round) {
      const Value<u32> piece = local_index() + round * tuning.workgroup_size;
      const Value<u32> owner = piece / pieces;
      const Value<u32> start = piece % pieces * piece_size;
      std::vector<AnyValue> values(piece_size);
      for (int k = 0; k < piece_size; ++k) {
        values[k] = staged_->load(owner * pitch() + start + k);
      }
      skeleton_.store_clipped(position + cast<u64>(owner * tuning.values_per_thread + start),
                              make_line(values));
    }
    barrier();
  }

 private:
  static constexpr int piece_bytes = 16;

  /// One more than a line, so that neighbours fall on different banks.
  int pitch() const { return skeleton_.tuning().line_size + 1; }

  const Skeleton& skeleton_;
  std::optional<AnyArray> staged_;
};

/// An invocation makes one run of neighbouring lines. If the engine can leap, it makes one of every
/// workgroup's worth of lines instead, so that the stores of a turn are adjacent.
Schedule trace(const Skeleton& skeleton) {
  const LineSampler& sampler = skeleton.sampler();
  const StateReader reader = sampler.reader();
  const bool leaps = reader.can_leap();
  const int line_size = skeleton.tuning().line_size;
  const int line_words = line_size * sampler.own_bits() / 32;
  const int turns = skeleton.tuning().values_per_thread / line_size;
  const int lines_a_turn = leaps ? workgroup_size() : 1;
  const Value<u64> skew = (skeleton.first() % line_size).named("skew");
  const Value<u64> end = (skew + skeleton.size()).named("end");
  const Value<u64> first_line = skeleton.first() / line_size;
  const Value<u64> lines_before =
      leaps ? cast<u64>(workgroup_index()) * (workgroup_size() * turns) + cast<u64>(local_index())
            : global_index() * turns;
  const Value<u64> own_line = (first_line + lines_before).named("own_line");
  const Value<u64> workgroup_start =
      cast<u64>(workgroup_index()) * (workgroup_size() * turns * line_size);

  Var<EngineState> state(reader.seek(skeleton.key(), own_line, line_words), "state");
  const WordRuns words = words_from(reader, state);
  const std::optional<TurnStore> store = leaps ? std::nullopt : std::optional(TurnStore(skeleton));
  for_<u32>(0, turns, Unroll{skeleton.tuning().unroll}, [&](Value<u32> turn) {
    const Value<u64> start =
        (workgroup_start + cast<u64>(turn) * (lines_a_turn * line_size)).named("start");
    break_if(start >= end);
    const EngineState before = state;
    const Value<u64> line = own_line + cast<u64>(turn) * lines_a_turn;
    const AnyValue values =
        sampler
            .sample(skeleton.key(), {.index = line, .size = line_size, .words = words},
                    skeleton.fixed_inputs())
            .line;
    if (store) {
      (*store)(start - skew, values);
    } else {
      state = reader.leap(before, static_cast<u64>(lines_a_turn) * line_words);
      skeleton.store_clipped(start - skew + cast<u64>(local_index()) * line_size, values);
    }
  });
  return {[line_size, run = skeleton.tuning().values_per_thread](const Launch& at) {
    return (at.first % line_size + at.out.size + run - 1) / run;
  }};
}

std::string launch_rule(const Tuning& tuning) {
  return fmt::format("Launch ceil((first % {} + size) / {}) invocations.", tuning.line_size,
                     tuning.values_per_thread);
}

}  // namespace

const Walk run_walk = {complete, trace, launch_rule};

}  // namespace variate::sampling
