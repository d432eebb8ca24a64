#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "variate/distributions/fill/default_tuning.hpp"
#include "variate/distributions/fill/walk.hpp"
#include "variate/ir/front.hpp"

namespace variate::sampling {
namespace {

u64 tile_size(const Tuning& tuning) {
  return static_cast<u64>(tuning.workgroup_size) * tuning.values_per_thread;
}

/// A line should use up a whole block of words, and fill a 16-byte store. A sampler that rejects
/// gains from a longer one, whose values share a retry loop. On a GPU that halves the speed of the
/// stores, which a light sampler cannot spare.
int usual_line_size(const LineSampler& sampler, DeviceKind device) {
  const int for_words = 32 * sampler.engine().block_words / sampler.own_bits();
  const int for_store = 16 / size_of(sampler.dtype());
  const bool shares = sampler.may_reject() && (sampler.is_heavy() || device != DeviceKind::gpu);
  const int for_retries = shares ? 32 / std::max(4, size_of(sampler.dtype())) : 1;
  return std::min(std::max({for_words, for_store, for_retries}), max_line_size);
}

/// Near the autotuner's best. Many values a thread spread the work on keys and parameters, and a
/// small workgroup waits less for its unluckiest retry loop.
Tuning usual_on_gpu(const LineSampler& sampler, int line) {
  if (!sampler.is_heavy()) {
    return {line, std::min(16 * line, 128), 4, 128};
  }
  return {line, sampler.may_reject() ? 64 : 32 * line, 1, 64};
}

Tuning complete(Tuning asked, const LineSampler& sampler, DeviceKind device) {
  const int line = usual_line_size(sampler, device);
  switch (device) {
    case DeviceKind::gpu: return complete_tuning(asked, usual_on_gpu(sampler, line));
    case DeviceKind::cpu: return complete_tuning(asked, {line, 64, 1, 32});
    default: return complete_tuning(asked, {line, line, 1, 32});
  }
}

/// For a tile that lies inside the output, `lines_before` whole lines from its start. In each turn,
/// neighbouring invocations store neighbouring lines.
///
/// Positions are plain multiples of the line size, so that a compiler tests their alignment once.
/// Hasty lines are mended in memory afterwards, so that the loop has no branch.
void fill_whole(const Skeleton& skeleton, Value<u64> lines_before) {
  const Tuning& tuning = skeleton.tuning();
  const int line_size = tuning.line_size;
  const int turns = tuning.values_per_thread / line_size;
  const Value<u64> first_line = (skeleton.first() / line_size).named("first_line");
  const Value<u64> own_line = (lines_before + cast<u64>(local_index())).named("own_line");
  const auto line_in = [&](Value<u32> turn) {
    return (own_line + cast<u64>(turn) * tuning.workgroup_size).named("line");
  };
  std::optional<Value<u64>> tile;
  if (std::has_single_bit(tile_size(tuning))) {
    tile = ((first_line + lines_before) * line_size).named("tile");
  }

  // Turns that are 32 apart share a bit.
  Var<u32> to_mend(0, "to_mend");
  for_<u32>(0, turns, Unroll{tuning.unroll}, [&](Value<u32> turn) {
    const Sampled sampled = skeleton.sample_hastily({first_line + line_in(turn), line_size, tile});
    skeleton.store(line_in(turn) * line_size, sampled.line);
    to_mend |= select(sampled.needs_care, 1U << turn, 0);
  });
  if (!skeleton.sampler().gains_by_haste()) {
    return;
  }
  loop([&] {
    break_if(to_mend == 0);
    const Value<u32> lowest = (to_mend & -to_mend).named("lowest");
    const Value<u32> first_turn = popcount(lowest - 1).named("first_turn");
    for_<u32>(0, (turns + 31 - first_turn) / 32 * line_size, [&](Value<u32> k) {
      const Value<u64> position =
          line_in(first_turn + k / line_size * 32) * line_size + cast<u64>(k % line_size);
      skeleton.store(position, skeleton.sample({skeleton.first() + position}));
    });
    to_mend ^= lowest;
  });
}

/// With a guard on each store, it serves any tile.
void fill_clipped(const Skeleton& skeleton, Unroll unroll) {
  const Tuning& tuning = skeleton.tuning();
  const int line_size = tuning.line_size;
  const int turns = tuning.values_per_thread / line_size;
  const Value<u64> skipped = (skeleton.first() % tile_size(tuning)).named("skipped");
  const Value<u64> start = (skeleton.first() - skipped).named("start");
  const auto fill_line = [&](Value<u64> number, std::optional<Value<u64>> tile) {
    const Value<u64> line = (start / line_size + number).named("line");
    const Value<u64> position = (number * line_size - skipped).named("position");
    skeleton.store_clipped(position, skeleton.sample({line, line_size, tile}));
  };
  if (turns == 1) {
    fill_line(global_index(), std::nullopt);
    return;
  }
  const Value<u64> before = cast<u64>(workgroup_index()) * (turns * tuning.workgroup_size);
  const Value<u64> tile = (start + before * line_size).named("tile");
  const Value<u64> lines = ((skipped + skeleton.size() - 1) / line_size + 1).named("lines");
  for_<u32>(0, turns, unroll, [&](Value<u32> turn) {
    const Value<u64> lines_done = before + cast<u64>(turn) * tuning.workgroup_size;
    break_if(lines_done >= lines);
    fill_line(lines_done + cast<u64>(local_index()),
              std::has_single_bit(tile_size(tuning)) ? std::optional(tile) : std::nullopt);
  });
}

/// Whole tiles need no guards, which is worth a second copy of a light sampler. It counts in
/// positions, which cannot overflow as indices could.
void trace(const Skeleton& skeleton) {
  const Tuning& tuning = skeleton.tuning();
  if (tuning.values_per_thread == tuning.line_size || skeleton.sampler().is_heavy()) {
    fill_clipped(skeleton, Unroll{tuning.unroll});
    return;
  }
  const u64 size = tile_size(tuning);
  const u64 line_size = tuning.line_size;
  // Before the output's start, it has wrapped round.
  const Value<u64> lines_before =
      (cast<u64>(workgroup_index()) * (size / line_size) - skeleton.first() % size / line_size)
          .named("lines_before");
  const Value<u64> whole_starts = max(skeleton.size(), size - 1) - (size - 1);
  if_(
      skeleton.first() % line_size == 0 && lines_before * line_size < whole_starts,
      [&] { fill_whole(skeleton, lines_before); }, [&] { fill_clipped(skeleton, Unroll{}); });
}

void launch(FillLaunch& fill) {
  const Tuning& tuning = fill.plan().tuning;
  const u64 tile = tile_size(tuning);
  fill.run((fill.first() % tile + fill.size() + tile - 1) / tile * tuning.workgroup_size);
}

std::string launch_rule(const Tuning& tuning) {
  return fmt::format("Launch ceil((first % {0} + size) / {0}) workgroups.", tile_size(tuning));
}

}  // namespace

const Walk tile_walk = {complete, trace, launch, launch_rule};

}  // namespace variate::sampling
