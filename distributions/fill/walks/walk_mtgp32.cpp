#include <algorithm>

#include <fmt/core.h>

#include "variate/distributions/engines/mtgp32.hpp"
#include "variate/distributions/fill/walks/mtgp32_bookmark.hpp"
#include "variate/distributions/fill/walks/walk.hpp"

namespace variate::sampling {
namespace {

constexpr u64 bits_per_step = 32 * u64{Mtgp32State::workgroup_size};
/// In a round, each generator takes one step.
constexpr u64 bits_per_round = bits_per_step * Mtgp32State::generators;

/// Skipping this many takes seconds on a CPU.
constexpr u32 most_rounds_skipped = 1 << 16;

/// The engine fixes the whole tuning, so the one asked for is only validated.
Tuning complete(Tuning asked, const LineSampler& sampler, DeviceKind /*device*/) {
  complete_tuning(asked, {1, 1, 1, 1});
  const int line_size = std::max(1, 32 / sampler.own_bits());
  return {line_size, line_size, 1, Mtgp32State::workgroup_size};
}

/// An element of several words takes them from its neighbours, by way of shared memory.
void store_step(const Skeleton& skeleton, Value<u64> step, Value<u32> word,
                const Shared<u32>& staged) {
  const int line_size = skeleton.tuning().line_size;
  const int line_words = std::max(1, skeleton.sampler().own_bits() / 32);
  const u32 lines = Mtgp32State::workgroup_size / line_words;
  LinePlace line{(step * lines + cast<u64>(local_index())).named("line"), line_size};
  line.words = [&](Value<u64> /*run*/, int count) {
    std::vector<Value<u32>> words(count, word);
    for (int k = 0; count > 1 && k < count; ++k) {
      words[k] = staged[local_index() * count + k];
    }
    return words;
  };
  const Value<u64> position = (line.index * line_size - skeleton.first()).named("position");
  const Value<bool> is_wanted = position + (line_size - 1) < skeleton.size() + (line_size - 1);
  if (line_words > 1) {
    staged[local_index()] = word;
    barrier();
  }
  if_(local_index() < lines && is_wanted, [&] {
    skeleton.store_clipped(
        position, skeleton.sampler().sample(skeleton.key(), line, skeleton.fixed_inputs()).line);
  });
}

/// The round that makes the element at that position.
u32 round_of(const Launch& at, u64 position) {
  const int own_bits = at.call.distribution.family().description.own_bits(at.out.dtype);
  return static_cast<u32>((at.first + position) / (bits_per_round / own_bits));
}

/// Launches from the round at which the last fill ended, if that was of the same sequence. The
/// launch's scratch is the bookmark's states, and its pass is their round.
void resume(const Launch& at, const Schedule::Run& run) {
  BorrowedBookmark borrowed(at.call.device);
  Bookmark& bookmark = borrowed.get();
  const bool resumes = bookmark.seed == at.call.key.seed && bookmark.round <= round_of(at, 0);
  const u32 saved_round = resumes ? bookmark.round : 0;
  if (round_of(at, 0) - saved_round > most_rounds_skipped) {
    throw InputError(
        fmt::format("mtgp32 cannot jump, and the index {} is more than 2^33 words ahead; fill the "
                    "array from its start, or use an engine that can",
                    at.first));
  }
  // A launch that fails leaves nothing to resume.
  bookmark.round = 0;
  run({at.call, at.box, at.out, at.first, std::array{bookmark.states.argument()}, saved_round});
  bookmark.seed = at.call.key.seed;
  bookmark.round = bookmark.is_guests ? 0 : round_of(at, at.out.size - 1);
}

/// Goes from the round `saved_round`, whose states are in `saved` unless it is 0, to `last_round`,
/// and saves the states before that one.
Schedule trace(const Skeleton& skeleton) {
  ArgumentList& arguments = skeleton.arguments();
  const auto saved =
      arguments.declare<InOut<u32>>("saved", [](const Launch& at) { return at.scratch[0]; });
  const auto saved_round =
      arguments.scalar<u32>("saved_round", [](const Launch& at) { return at.pass; });
  const auto last_round = arguments.scalar<u32>(
      "last_round", [](const Launch& at) { return round_of(at, at.out.size - 1); });
  const Value<u64> own_place = cast<u64>(workgroup_index()) * Mtgp32State::state_words;
  const Shared<u32> staged("staged", Mtgp32State::workgroup_size);

  Mtgp32State state(workgroup_index());
  if_(
      saved_round == 0, [&] { state.seed(skeleton.key().seed); },
      [&] { state.load(saved, own_place); });
  for_<u32>(saved_round, last_round + 1, [&](Value<u32> round) {
    if_(round == last_round, [&] { state.store(saved, own_place); });
    const Value<u32> word = state.step();
    const Value<u64> step =
        cast<u64>(round) * Mtgp32State::generators + cast<u64>(workgroup_index());
    store_step(skeleton, step, word, staged);
  });
  const auto all = [](const Launch& /*at*/) {
    return Mtgp32State::generators * Mtgp32State::workgroup_size;
  };
  return {all, resume, reserve_bookmarks};
}

std::string launch_rule(const Tuning& /*tuning*/) {
  return "Launch 512 workgroups. A round is 131072 words, and saved has 512 x 351.";
}

}  // namespace

const Walk mtgp32_walk = {complete, trace, launch_rule};

}  // namespace variate::sampling
