#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "variate/distributions/draw/retry_loop.hpp"
#include "variate/distributions/fill/walks/walk.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::sampling {
namespace {

u64 tile_size(const Tuning& tuning) {
  return static_cast<u64>(tuning.workgroup_size) * tuning.values_per_thread;
}

/// A line should use up a whole block of words, and fill a 16-byte store.
int usual_line_size(const LineSampler& sampler, DeviceKind device) {
  const int for_words = 32 * sampler.engine().block_words / sampler.own_bits();
  const int for_store = 16 / size_of(sampler.dtype());
  int least = for_store;
  if (device != DeviceKind::gpu && sampler.may_reject()) {
    // A heavy sampler's loop must fit a CPU's cache of decoded instructions. A light one gains from
    // a long line, whose values share a retry loop, but on a GPU that halves the stores' speed.
    least =
        sampler.is_heavy() ? 2 : std::max(for_store, 32 / std::max(4, size_of(sampler.dtype())));
  }
  return std::min(std::max(for_words, least), max_line_size);
}

/// These are near what the autotuner finds. Many values a thread amortise the work on keys and
/// parameters, and a small workgroup waits less for its longest retry loop.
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
    case DeviceKind::interpreter: break;
  }
  return complete_tuning(asked, {line, line, 1, 32});
}

/// Makes one element of a fast-path line again, with its rare branches.
void redo(const Skeleton& skeleton, Value<u64> position) {
  skeleton.store(position,
                 skeleton.sampler()
                     .sample(skeleton.key(), {skeleton.first() + position}, skeleton.fixed_inputs())
                     .line);
}

/// For a tile that lies inside the output, `lines_before` whole lines from its start. In each turn,
/// neighbouring invocations store neighbouring lines.
///
/// Positions are plain multiples of the line size, so that a compiler tests their alignment once.
/// Lines that needed a rare branch are redone afterwards, so that the loop has no branch.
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
  Var<u32> to_redo(0, "to_redo");
  for_<u32>(0, turns, Unroll{tuning.unroll}, [&](Value<u32> turn) {
    const Sampled sampled = skeleton.sampler().sample_fast_path(
        skeleton.key(), {first_line + line_in(turn), line_size, tile}, skeleton.fixed_inputs());
    skeleton.store(line_in(turn) * line_size, sampled.line);
    to_redo |= select(sampled.needs_slow_path, 1U << turn, 0);
  });
  if (!skeleton.sampler().has_fast_path()) {
    return;
  }
  loop([&] {
    break_if(to_redo == 0);
    const Value<u32> lowest = (to_redo & -to_redo).named("lowest");
    const Value<u32> first_turn = popcount(lowest - 1).named("first_turn");
    for_<u32>(0, (turns + 31 - first_turn) / 32 * line_size, [&](Value<u32> k) {
      const Value<u64> position =
          line_in(first_turn + k / line_size * 32) * line_size + cast<u64>(k % line_size);
      redo(skeleton, position);
    });
    to_redo ^= lowest;
  });
}

/// A tile that may reach over either end of the output.
class ClippedTile {
 public:
  explicit ClippedTile(const Skeleton& skeleton)
      : tuning_(skeleton.tuning()),
        skipped_((skeleton.first() % tile_size(tuning_)).named("skipped")),
        start_((skeleton.first() - skipped_).named("start")),
        before_(cast<u64>(workgroup_index()) * (turns() * tuning_.workgroup_size)),
        lines_(((skipped_ + skeleton.size() - 1) / tuning_.line_size + 1).named("lines")) {
    if (turns() > 1 && std::has_single_bit(tile_size(tuning_))) {
      tile_ = (start_ + before_ * tuning_.line_size).named("tile");
    }
  }

  int turns() const { return tuning_.values_per_thread / tuning_.line_size; }

  /// Whether the output ends before any invocation's line of that turn.
  Value<bool> has_ended(Value<u32> turn) const { return turns() > 1 && lines_done(turn) >= lines_; }

  LinePlace line(Value<u32> turn) const {
    return {(start_ / tuning_.line_size + number(turn)).named("line"), tuning_.line_size, tile_};
  }

  Value<u64> position(Value<u32> turn) const {
    return (number(turn) * tuning_.line_size - skipped_).named("position");
  }

 private:
  Value<u64> lines_done(Value<u32> turn) const {
    return before_ + cast<u64>(turn) * tuning_.workgroup_size;
  }

  Value<u64> number(Value<u32> turn) const {
    return turns() == 1 ? global_index() : lines_done(turn) + cast<u64>(local_index());
  }

  Tuning tuning_;
  Value<u64> skipped_;
  Value<u64> start_;
  /// The lines before the tile, and those up to the output's end, both from `start_` on.
  Value<u64> before_;
  Value<u64> lines_;
  std::optional<Value<u64>> tile_;
};

/// Redoes a line in a loop, since copying the rare branches for each element bloats the kernel.
void redo_clipped(const Skeleton& skeleton, Value<u64> line_start) {
  for_<u32>(0, skeleton.tuning().line_size, [&](Value<u32> k) {
    const Value<u64> position = line_start + cast<u64>(k);
    if_(position < skeleton.size(), [&] { redo(skeleton, position); });
  });
}

/// Fills any tile, with a bounds check on each store.
void fill_clipped(const Skeleton& skeleton, Unroll unroll) {
  const ClippedTile tile(skeleton);
  for_<u32>(0, tile.turns(), unroll, [&](Value<u32> turn) {
    break_if(tile.has_ended(turn));
    // A statement of its own, since the sampler may branch and argument order is unspecified.
    const Sampled sampled = skeleton.sampler().sample_fast_path(skeleton.key(), tile.line(turn),
                                                                skeleton.fixed_inputs());
    skeleton.store_clipped(tile.position(turn), sampled.line);
    if (skeleton.sampler().has_fast_path()) {
      if_(sampled.needs_slow_path, [&] { redo_clipped(skeleton, tile.position(turn)); });
    }
  });
}

/// Stores the first attempts at up to 64 values, and then retries the rejected ones in memory.
void fill_and_retry_late(const Skeleton& skeleton, Unroll unroll) {
  const ClippedTile tile(skeleton);
  const int line_size = skeleton.tuning().line_size;
  const int turns_at_once = 64 / line_size;
  for_<u32>(0, (tile.turns() - 1) / turns_at_once + 1, [&](Value<u32> group) {
    const Value<u32> first_turn = (group * turns_at_once).named("first_turn");
    Var<u64> rejected(0, "rejected");
    const Value<u32> count = min(tile.turns() - first_turn, turns_at_once);
    for_<u32>(0, count, unroll, [&](Value<u32> k) {
      break_if(tile.has_ended(first_turn + k));
      const auto attempts = skeleton.sampler().attempt_each(
          skeleton.key(), tile.line(first_turn + k), skeleton.fixed_inputs());
      skeleton.store_clipped(tile.position(first_turn + k), make_line(attempts.values));
      rejected |= cast<u64>(attempts.rejected) << cast<u64>(k * line_size);
    });

    const Value<u64> first_position = tile.position(first_turn);
    const u32 turn_step = line_size * skeleton.tuning().workgroup_size;
    const auto position_of = [&](Value<u32> place) {
      const Value<u32> offset = place / line_size * turn_step + place % line_size;
      return (first_position + cast<u64>(offset)).named("element");
    };
    const auto make = [&](Value<u32> place, Value<u32> attempt) {
      return skeleton.sampler().retry(skeleton.key(), skeleton.first() + position_of(place),
                                      attempt, skeleton.fixed_inputs()(0));
    };
    const auto keep = [&](Value<u32> place, AnyValue value, Value<bool> is_last) {
      const Value<u64> position = position_of(place);
      if_(is_last && position < skeleton.size(), [&] { skeleton.store(position, value); });
    };
    retry_rejected<u64>(rejected, {make, keep});
  });
}

/// Whole tiles need no bounds checks, which is worth a second copy of a light sampler. It computes
/// with positions, which cannot overflow as indices could.
void fill_tile(const Skeleton& skeleton) {
  const Tuning& tuning = skeleton.tuning();
  const bool has_one_turn = tuning.values_per_thread == tuning.line_size;
  if (!has_one_turn && skeleton.sampler().gains_by_late_retries()) {
    fill_and_retry_late(skeleton, Unroll{tuning.unroll});
    return;
  }
  if (has_one_turn || skeleton.sampler().is_heavy()) {
    fill_clipped(skeleton, Unroll{tuning.unroll});
    return;
  }
  const u64 size = tile_size(tuning);
  const u64 line_size = tuning.line_size;
  // This wraps round for a tile that starts before the output.
  const Value<u64> lines_before =
      (cast<u64>(workgroup_index()) * (size / line_size) - skeleton.first() % size / line_size)
          .named("lines_before");
  const Value<u64> whole_starts = max(skeleton.size(), size - 1) - (size - 1);
  if_(
      skeleton.first() % line_size == 0 && lines_before * line_size < whole_starts,
      [&] { fill_whole(skeleton, lines_before); }, [&] { fill_clipped(skeleton, Unroll{}); });
}

Schedule trace(const Skeleton& skeleton) {
  fill_tile(skeleton);
  return {[tuning = skeleton.tuning()](const Launch& at) {
    const u64 tile = tile_size(tuning);
    return (at.first % tile + at.out.size + tile - 1) / tile * tuning.workgroup_size;
  }};
}

std::string launch_rule(const Tuning& tuning) {
  return fmt::format("Launch ceil((first % {0} + size) / {0}) workgroups.", tile_size(tuning));
}

}  // namespace

const Walk tile_walk = {complete, trace, launch_rule};

}  // namespace variate::sampling
