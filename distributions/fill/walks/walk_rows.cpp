#include "variate/distributions/fill/walks/strided_walks.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::sampling {
namespace {

class RowWalk {
 public:
  RowWalk(const LineSampler& sampler, const Operands& operands, const Tuning& tuning,
          Value<u64> length, const Place& place)
      : sampler_(sampler),
        operands_(operands),
        tuning_(tuning),
        length_(length),
        place_(place),
        key_(operands.key(place)),
        fixed_(operands.load_fixed(place)) {
    const u64 size = tuning.line_size;
    head_ = min((size - place[index_mover] % size) % size, length).named("head");
    lines_ = ((length - head_) / size).named("lines");
    first_line_ = ((place[index_mover] + head_) / size).named("first_line");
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
      fill(position, {place_[index_mover] + position});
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
    const Operands::Loaded loaded = operands_.load_varying(fixed_, place_, position, line.size);
    const Sampled sampled = sampler_.sample(key_, line, [&](Value<u32> element) {
      return sampler_.inputs_of(operands_.params_of(loaded, element));
    });
    operands_.out().store(place_[out_mover] + position, sampled.line);
    operands_.report(sampled.problems);
  }

  const LineSampler& sampler_;
  const Operands& operands_;
  const Tuning& tuning_;
  Value<u64> length_;
  Place place_;
  KeyArg key_;
  Operands::Loaded fixed_;
  /// How many elements come before the first whole line.
  Value<u64> head_;
  Value<u64> lines_;
  Value<u64> first_line_;
};

}  // namespace

void trace_rows(const LineSampler& sampler, const Operands& operands, const Tuning& tuning) {
  const auto length = Value<u32>::declare("row_length");
  const Divisor tiles("tiles_per_row");
  const auto [row, tile] = tiles.divide(workgroup_index());
  const RowWalk walk(sampler, operands, tuning, cast<u64>(length), operands.locate(row));
  if (sampler.engine().kind == Engine::Kind::sequential) {
    walk.fill_runs(cast<u64>(tile));
  } else {
    walk.fill_tile(cast<u64>(tile));
  }
  if (tuning.line_size > 1) {
    if_(tile == 0, [&] { walk.fill_ends(); });
  }
}

u64 launch_rows(Arguments& arguments, const Layout& box, const Tuning& tuning) {
  const u64 length = box.axes.back().size;
  const u64 tiles = (length - 1) / tuning.workgroup_size / tuning.values_per_thread + 1;
  arguments.push_back(runtime::Argument::scalar(static_cast<u32>(length)));
  Divisor::add_arguments(arguments, tiles);
  return box.count() / length * tiles * tuning.workgroup_size;
}

}  // namespace variate::sampling
