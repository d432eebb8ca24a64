#include "variate/distributions/engines/traversal.hpp"
#include "variate/distributions/fill/walks/walk.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::sampling {
namespace {

class RowWalk {
 public:
  RowWalk(const Skeleton& skeleton, Value<u64> length, const Place& place)
      : skeleton_(skeleton),
        sampler_(skeleton.sampler()),
        tuning_(skeleton.tuning()),
        length_(length),
        place_(place),
        key_(skeleton.key(place)),
        fixed_(skeleton.load_fixed(place)) {
    const u64 size = tuning_.line_size;
    head_ = min((size - place[index_cursor] % size) % size, length).named("head");
    lines_ = ((length - head_) / size).named("lines");
    first_line_ = ((place[index_cursor] + head_) / size).named("first_line");
  }

  /// In each turn, neighbouring invocations store neighbouring lines.
  void fill_tile(Value<u64> tile) const {
    const Value<u64> own = tile * (turns() * tuning_.workgroup_size) + cast<u64>(local_index());
    for_<u32>(0, turns(), Unroll{tuning_.unroll}, [&](Value<u32> turn) {
      const Value<u64> line = (own + cast<u64>(turn) * tuning_.workgroup_size).named("line");
      if (turns() <= tuning_.unroll) {
        if_(line < lines_, [&] { fill_line(line); });
        return;
      }
      break_if(line >= lines_);
      fill_line(line);
    });
  }

  /// A sequential engine jumps once, so each invocation makes neighbouring lines.
  void fill_runs(Value<u64> tile) const {
    const Value<u64> own = (tile * tuning_.workgroup_size + cast<u64>(local_index())) * turns();
    if_(own < lines_, [&] {
      const StateReader reader = sampler_.reader();
      const int line_words = tuning_.line_size * sampler_.own_bits() / 32;
      Var<EngineState> state(reader.seek(key_, (first_line_ + own) * line_words), "state");
      for_<u64>(own, min(own + turns(), lines_),
                [&](Value<u64> line) { fill_line(line, words_from(reader, state)); });
    });
  }

  void fill_ends() const {
    const Value<u64> middle = lines_ * tuning_.line_size;
    Var<u64> end(cast<u64>(local_index()), "end");
    loop([&] {
      break_if(end >= length_ - middle);
      const Value<u64> position = select(end < head_, end, end + middle).named("position");
      fill(position, {place_[index_cursor] + position});
      end += tuning_.workgroup_size;
    });
  }

 private:
  int turns() const { return tuning_.values_per_thread / tuning_.line_size; }

  void fill_line(Value<u64> line, const WordRuns& words = {}) const {
    fill(head_ + line * tuning_.line_size,
         {.index = first_line_ + line, .size = tuning_.line_size, .words = words});
  }

  void fill(Value<u64> position, const LinePlace& line) const {
    const Skeleton::Loaded loaded = skeleton_.load_varying(fixed_, place_, position, line.size);
    const Sampled sampled = sampler_.sample(
        key_, line, [&](Value<u32> element) { return skeleton_.inputs_of(loaded, element); });
    skeleton_.store(place_[out_cursor] + position, sampled.line);
    skeleton_.report(sampled.problems);
  }

  const Skeleton& skeleton_;
  const LineSampler& sampler_;
  const Tuning& tuning_;
  Value<u64> length_;
  Place place_;
  KeyArg key_;
  Skeleton::Loaded fixed_;
  /// How many elements come before the first whole line.
  Value<u64> head_;
  Value<u64> lines_;
  Value<u64> first_line_;
};

Tuning complete(Tuning asked, const LineSampler& sampler, DeviceKind device) {
  return walk_for(Pattern::flat, sampler.engine()).complete(asked, sampler, device);
}

Schedule trace(const Skeleton& skeleton) {
  const Tuning tuning = skeleton.tuning();
  const auto row_length = [](const Launch& at) { return at.box.axes.back().size; };
  const auto tiles_per_row = [=](const Launch& at) {
    return (row_length(at) - 1) / tuning.workgroup_size / tuning.values_per_thread + 1;
  };
  const auto length = skeleton.arguments().scalar<u32>("row_length", row_length);
  const Divisor tiles(skeleton.arguments(), "tiles_per_row", tiles_per_row);

  const auto [row, tile] = tiles.divide(workgroup_index());
  const RowWalk walk(skeleton, cast<u64>(length), skeleton.locate(row));
  if (traversal_of(skeleton.sampler().engine()).order == Traversal::Order::runs) {
    walk.fill_runs(cast<u64>(tile));
  } else {
    walk.fill_tile(cast<u64>(tile));
  }
  if (tuning.line_size > 1) {
    if_(tile == 0, [&] { walk.fill_ends(); });
  }
  return {[=](const Launch& at) {
    return at.box.count() / row_length(at) * tiles_per_row(at) * tuning.workgroup_size;
  }};
}

}  // namespace

const Walk row_walk = {complete, trace};

}  // namespace variate::sampling
