#include "variate/distributions/fill/skeleton.hpp"

#include <bit>

#include "variate/ir/front.hpp"

namespace variate::sampling {
namespace {

u64 tile_size(const Tuning& tuning) {
  return static_cast<u64>(tuning.workgroup_size) * tuning.values_per_thread;
}

class Skeleton {
 public:
  Skeleton(const LineSampler& sampler, const Tuning& tuning)
      : sampler_(sampler),
        tuning_(tuning),
        out_(AnyArray::buffer("out", sampler.dtype(), Access::write)),
        key_(KeyArg::declare("")),
        first_(Value<u64>::declare("first")) {
    for (const ParamUse& use : sampler.uses()) {
      params_.push_back(ir::declare_argument(sampler.name_of_use(use), use.form.dtype));
    }
  }

  /// Positions count from the output's first element. They cannot overflow, as indices could.
  void fill_tile() const {
    const u64 size = tile_size(tuning_);
    const Value<u64> tile_end = cast<u64>(workgroup_index()) * size + (size - first_ % size);
    const Value<u64> begin = (max(tile_end, size) - size).named("begin");
    const Value<u64> end = min(tile_end.named("tile_end"), out_.size()).named("end");
    if_(end - begin == size, [&] { fill_whole(begin); }, [&] { fill_ragged(begin, end); });
  }

 private:
  /// In each turn, neighbouring invocations store neighbouring lines.
  void fill_whole(Value<u64> begin) const {
    const int line_size = tuning_.line_size;
    const Value<u64> tile = (first_ + begin).named("tile");
    const Value<u64> own_line = (tile / line_size + cast<u64>(local_index())).named("own_line");
    const Value<u64> own_position =
        (begin + cast<u64>(local_index()) * line_size).named("own_position");
    LinePlace line{.size = line_size};
    if (std::has_single_bit(tile_size(tuning_))) {
      line.tile = tile;
    }
    const int turns = tuning_.values_per_thread / line_size;
    for_<u32>(0, turns, Unroll{tuning_.unroll}, [&](Value<u32> turn) {
      const Value<u64> lines_done = cast<u64>(turn) * tuning_.workgroup_size;
      line.index = own_line + lines_done;
      out_.store(own_position + lines_done * line_size, sample(line));
    });
  }

  /// A value at a time, which is slower and adds little code.
  void fill_ragged(Value<u64> begin, Value<u64> end) const {
    Var<u64> row(begin, "row");
    loop([&] {
      break_if(row >= end);
      const Value<u64> position = (row + cast<u64>(local_index())).named("position");
      const AnyValue value = sample({first_ + position});
      if_(position < end, [&] { out_.store(position, value); });
      row += tuning_.workgroup_size;
    });
  }

  AnyValue sample(const LinePlace& line) const {
    return sampler_.sample(key_, line, [&](Value<u32> /*place*/) { return params_; });
  }

  const LineSampler& sampler_;
  Tuning tuning_;
  // In the order of the kernel's parameters.
  AnyArray out_;
  KeyArg key_;
  Value<u64> first_;
  std::vector<AnyValue> params_;
};

}  // namespace

void fill_skeleton(const LineSampler& sampler, const Tuning& tuning) {
  Skeleton(sampler, tuning).fill_tile();
}

u64 fill_invocations(const Tuning& tuning, u64 first, u64 size) {
  const u64 tile = tile_size(tuning);
  const u64 span = size == 0 ? 0 : first % tile + size;
  return (span + tile - 1) / tile * tuning.workgroup_size;
}

}  // namespace variate::sampling
