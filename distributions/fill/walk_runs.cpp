#include <algorithm>

#include <fmt/core.h>

#include "variate/distributions/fill/default_tuning.hpp"
#include "variate/distributions/fill/walk.hpp"
#include "variate/ir/front.hpp"

namespace variate::sampling {
namespace {

int round_up(int number, int unit) {
  return (number + unit - 1) / unit * unit;
}

/// A jump costs about as much as a thousand values. Neighbouring invocations store far apart, so a
/// line should fill whole sectors of memory by itself.
Tuning complete(Tuning asked, const LineSampler& sampler, DeviceKind device) {
  const int line = std::min(max_line_size,
                            (sampler.may_reject() ? 128 : 512) / std::max(sampler.own_bits(), 32));
  const bool is_interpreted = device == DeviceKind::interpreter;
  Tuning tuning = complete_tuning(
      asked, {line, is_interpreted ? 1024 : 4096, 1, device == DeviceKind::gpu ? 64 : 32});
  // A state cannot stand inside a word, so a line takes whole ones.
  tuning.line_size = round_up(tuning.line_size, std::max(1, 32 / sampler.own_bits()));
  tuning.values_per_thread = round_up(tuning.values_per_thread, tuning.line_size);
  return tuning;
}

void trace(const Skeleton& skeleton) {
  const LineSampler& sampler = skeleton.sampler();
  const int line_size = skeleton.tuning().line_size;
  const int turns = skeleton.tuning().values_per_thread / line_size;
  const Value<u64> skew = (skeleton.first() % line_size).named("skew");
  const Value<u64> end = (skew + skeleton.size()).named("end");
  const Value<u64> own_line = (global_index() * turns).named("own_line");

  if_(own_line * line_size < end, [&] {
    const Value<u64> first_line = (skeleton.first() / line_size + own_line).named("first_line");
    const StateReader reader = sampler.reader();
    Var<EngineState> state(
        reader.seek(skeleton.key(), first_line * (line_size * sampler.own_bits() / 32)), "state");
    LinePlace line{.size = line_size};
    line.words = [&](Value<u64> /*run*/, int count) {
      EngineState next = state;
      std::vector<Value<u32>> words = reader.take(next, count);
      state = next;
      return words;
    };
    for_<u32>(0, turns, Unroll{skeleton.tuning().unroll}, [&](Value<u32> turn) {
      const Value<u64> start = ((own_line + cast<u64>(turn)) * line_size).named("start");
      break_if(start >= end);
      line.index = first_line + cast<u64>(turn);
      skeleton.store_clipped(start - skew, skeleton.sample(line));
    });
  });
}

void launch(FillLaunch& fill, const Tuning& tuning, int /*own_bits*/) {
  const u64 span = fill.options().first % tuning.line_size + fill.size();
  fill.run((span + tuning.values_per_thread - 1) / tuning.values_per_thread);
}

std::string launch_rule(const Tuning& tuning) {
  return fmt::format("Launch ceil((first % {} + size) / {}) invocations.", tuning.line_size,
                     tuning.values_per_thread);
}

}  // namespace

const Walk run_walk = {complete, trace, launch, launch_rule};

}  // namespace variate::sampling
