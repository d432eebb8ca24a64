#include "variate/distributions/fill/skeleton.hpp"

#include "variate/ir/front.hpp"

namespace variate::sampling {
namespace {

/// Stores the elements of a line that lie inside `out`. Before its start, `position` has wrapped
/// round, so one comparison guards both ends.
void store_clipped(const AnyArray& out, Value<u64> position, AnyValue line) {
  for_<u32>(0, line.type().width, [&](Value<u32> k) {
    const Value<u64> element = (position + cast<u64>(k)).named("element");
    if_(element < out.size(),
        [&] { out.store(element, ir::pick(line, k.any(), SourceLine::here())); });
  });
}

}  // namespace

void fill_skeleton(const LineSampler& sampler, const Tuning& tuning) {
  const AnyArray out = AnyArray::buffer("out", sampler.dtype(), Access::write);
  const KeyArg key = KeyArg::declare("");
  const Value<u64> first = Value<u64>::declare("first");
  std::vector<AnyValue> params;
  for (const ParamUse& use : sampler.uses()) {
    params.push_back(ir::declare_argument(sampler.name_of_use(use), use.form.dtype));
  }

  const int line_size = tuning.line_size;
  const int turns = tuning.values_per_thread / line_size;
  const int row_lines = tuning.workgroup_size;
  const int tile_lines = turns * row_lines;

  const Value<u64> first_line = (first / line_size).named("first_line");
  const Value<u64> skew = (first % line_size).named("skew");
  const Value<u64> end = (skew + out.size()).named("end");
  const Value<u64> tile = (cast<u64>(workgroup_index()) * tile_lines).named("tile");
  const Value<bool> is_inside =
      (tile * line_size >= skew && (tile + tile_lines) * line_size <= end).named("is_inside");

  for_<u32>(0, turns, Unroll{tuning.unroll}, [&](Value<u32> turn) {
    const Value<u64> row = (tile + cast<u64>(turn * row_lines)).named("row");
    const Value<u64> line = (row + cast<u64>(local_index())).named("line");
    const AnyValue values =
        sampler.sample(key, first_line + line, line_size, [&](Value<u32>) { return params; });
    const Value<u64> position = (line * line_size - skew).named("position");
    const auto store_whole = [&] { out.store(position, values); };
    const auto store_edge = [&] {
      store_clipped(out, position, values);
      break_if((row + row_lines) * line_size >= end);
    };
    if_(is_inside, store_whole, store_edge);
  });
}

u64 fill_invocations(const Tuning& tuning, u64 first, u64 size) {
  const u64 tile = static_cast<u64>(tuning.workgroup_size) * tuning.values_per_thread;
  const u64 span = size == 0 ? 0 : first % tuning.line_size + size;
  return (span + tile - 1) / tile * tuning.workgroup_size;
}

}  // namespace variate::sampling
