#include "variate/distributions/draw/param_guard.hpp"
#include "variate/distributions/engines/traversal.hpp"
#include "variate/distributions/fill/walks/turns.hpp"
#include "variate/distributions/fill/walks/walk.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::sampling {
namespace {

class RowWalk {
 public:
  RowWalk(const Skeleton& skeleton, const Turns& turns, Value<u64> length, const Place& place)
      : skeleton_(skeleton),
        sampler_(skeleton.sampler()),
        tuning_(skeleton.tuning()),
        turns_(turns),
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
    const Value<u64> own = tile * turns_.lines_in_tile() + cast<u64>(local_index());
    const LineOfTurn line_in = [&](Value<u32> turn) {
      return (own + cast<u64>(turn) * tuning_.workgroup_size).named("line");
    };
    if (sampler_.gains_by_late_retries() && staged_turns() > 1) {
      fill_and_retry_late(line_in);
      return;
    }
    turns_.for_each(turns_.count(), [&](Value<u32> turn) {
      const Value<u64> line = line_in(turn);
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
      Var<EngineState> state(reader.seek(key_, first_line_ + own, line_words), "state");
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
  using LineOfTurn = std::function<Value<u64>(Value<u32>)>;

  int turns() const { return turns_.most(); }

  /// How many lines of each invocation fit in the shared memory that is set aside for them.
  int staged_turns() const {
    constexpr int bytes = 8 << 10;
    const int values = bytes / tuning_.workgroup_size / std::max(size_of(sampler_.dtype()), 4);
    return std::min(std::min(values, 64) / tuning_.line_size, turns());
  }

  /// The values wait in shared memory, since the output may be a parameter that a retry reads.
  void fill_and_retry_late(const LineOfTurn& line_in) const {
    const int size = tuning_.line_size;
    const AnyArray staged = AnyArray::shared("staged", sampler_.dtype(),
                                             staged_turns() * size * tuning_.workgroup_size);
    const auto slot = [&](Value<u32> turn, Value<u32> element) {
      return (turn % staged_turns() * size + element) * tuning_.workgroup_size + local_index();
    };
    Var<u32> problems(0, "problems");
    const auto stage = [&](Value<u32> turn, Value<u32> element, AnyValue value, Value<u32> own,
                           Value<bool> is_last) {
      const Sampled sampled = sampler_.marked({value}, {own});
      staged.store(slot(turn, element), sampled.line);
      problems |= select(is_last, sampled.problems, 0);
    };
    const auto attempt = [&](Value<u32> turn) {
      const Value<u64> line = line_in(turn);
      break_if(line >= lines_);
      const Skeleton::Loaded loaded =
          skeleton_.load_varying(fixed_, place_, head_ + line * size, size);
      const auto first = sampler_.attempt_each(
          key_, {first_line_ + line, size},
          [&](Value<u32> element) { return skeleton_.inputs_of(loaded, element); });
      for (int k = 0; k < size; ++k) {
        stage(turn, k, first.values[k], first.problems[k], (first.rejected & (1U << k)) == 0);
      }
      return first.rejected;
    };
    const auto retry = [&](Value<u32> turn, Value<u32> element, Value<u32> count) {
      const Value<u64> position = head_ + line_in(turn) * size + cast<u64>(element);
      const Skeleton::Loaded loaded = skeleton_.load_varying(fixed_, place_, position, 1);
      return sampler_.retry(key_, place_[index_cursor] + position, count,
                            skeleton_.inputs_of(loaded, 0));
    };
    const auto keep = [&](Value<u32> turn, Value<u32> element, AnyValue value,
                          Value<bool> is_last) { stage(turn, element, value, 0, is_last); };
    const auto finish = [&](Value<u32> first_turn, Value<u32> count, Value<bool> gave_up) {
      problems |= select(gave_up, Value<u32>(unsuited), 0);
      for_<u32>(0, count, [&](Value<u32> k) {
        const Value<u64> line = line_in(first_turn + k);
        break_if(line >= lines_);
        std::vector<AnyValue> values(size);
        for (int element = 0; element < size; ++element) {
          values[element] = staged.load(slot(k, element));
        }
        skeleton_.store(place_[out_cursor] + head_ + line * size, make_line(values));
      });
    };
    turns_.retry_late(staged_turns(), {attempt, retry, keep, finish});
    skeleton_.report(problems);
  }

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
  const Turns& turns_;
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
  const Turns turns(skeleton);
  const auto tiles_per_row = [=, rule = turns.rule()](const Launch& at) {
    return (row_length(at) - 1) / rule.tile(at) + 1;
  };
  const auto length = skeleton.arguments().scalar<u32>("row_length", row_length);
  const Divisor tiles(skeleton.arguments(), "tiles_per_row", tiles_per_row);

  const auto [row, tile] = tiles.divide(workgroup_index());
  const RowWalk walk(skeleton, turns, cast<u64>(length), skeleton.locate(row));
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
