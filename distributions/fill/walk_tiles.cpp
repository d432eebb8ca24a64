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
/// gains from a longer one, whose values share a retry loop.
int usual_line_size(const LineSampler& sampler) {
  const int for_words = 32 * sampler.engine().block_words / sampler.own_bits();
  const int for_store = 16 / size_of(sampler.dtype());
  const int for_retries = sampler.may_reject() ? 32 / std::max(4, size_of(sampler.dtype())) : 1;
  return std::min(std::max({for_words, for_store, for_retries}), max_line_size);
}

/// Near the autotuner's best. Many values a thread spread the work on keys and parameters, and a
/// small workgroup waits less for its unluckiest retry loop.
Tuning complete(Tuning asked, const LineSampler& sampler, DeviceKind device) {
  const int line = usual_line_size(sampler);
  const int workgroup = sampler.may_reject() && sampler.is_heavy() ? 64 : 128;
  const int values = std::min(16 * line, sampler.may_reject() ? 64 : 128);
  const int unroll = sampler.may_reject() || sampler.is_heavy() ? 1 : 4;
  switch (device) {
    case DeviceKind::gpu: return complete_tuning(asked, {line, values, unroll, workgroup});
    case DeviceKind::cpu: return complete_tuning(asked, {line, 64, 1, 32});
    default: return complete_tuning(asked, {line, line, 1, 32});
  }
}

/// In each turn, neighbouring invocations store neighbouring lines.
void fill_whole(const Skeleton& skeleton, Value<u64> begin) {
  const Tuning& tuning = skeleton.tuning();
  const int line_size = tuning.line_size;
  const Value<u64> tile = (skeleton.first() + begin).named("tile");
  const Value<u64> own_line = (tile / line_size + cast<u64>(local_index())).named("own_line");
  const Value<u64> own_position =
      (begin + cast<u64>(local_index()) * line_size).named("own_position");
  LinePlace line{.size = line_size};
  if (std::has_single_bit(tile_size(tuning))) {
    line.tile = tile;
  }
  for_<u32>(0, tuning.values_per_thread / line_size, Unroll{tuning.unroll}, [&](Value<u32> turn) {
    const Value<u64> lines_done = cast<u64>(turn) * tuning.workgroup_size;
    line.index = own_line + lines_done;
    skeleton.fill_line(own_position + lines_done * line_size, line);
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
  const Value<u64> tile_end =
      cast<u64>(workgroup_index()) * size + (size - skeleton.first() % size);
  const Value<u64> begin = (max(tile_end, size) - size).named("begin");
  const Value<u64> end = min(tile_end.named("tile_end"), skeleton.size()).named("end");
  if_(
      end - begin == size, [&] { fill_whole(skeleton, begin); },
      [&] { fill_clipped(skeleton, Unroll{}); });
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
