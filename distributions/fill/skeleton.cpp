#include "variate/distributions/fill/skeleton.hpp"

#include "variate/ir/front.hpp"

namespace variate::sampling {

Skeleton::Skeleton(const LineSampler& sampler, const Tuning& tuning)
    : sampler_(sampler),
      tuning_(tuning),
      out_(AnyArray::buffer("out", sampler.dtype(), Access::write)),
      key_(KeyArg::declare("")),
      first_(Value<u64>::declare("first")) {
  for (const ParamUse& use : sampler.uses()) {
    inputs_.params.push_back(declare_input(name_of_use(sampler.description(), use), use.form));
  }
}

AnyValue Skeleton::sample(const LinePlace& line) const {
  return sampler_.sample(key_, line, [&](Value<u32> /*place*/) { return inputs_; }).line;
}

AnyValue Skeleton::sample_at(Value<u64> fraction) const {
  return sampler_.sample_at(fraction, inputs_).line;
}

/// A hasty line is stored at once and mended in memory, so that the usual path holds no locals.
void Skeleton::fill_line(Value<u64> position, const LinePlace& line) const {
  if (!sampler_.gains_by_haste() || line.size == 1) {
    store(position, sample(line));
    return;
  }
  const Sampled hasty =
      sampler_.sample_hastily(key_, line, [&](Value<u32> /*place*/) { return inputs_; });
  store(position, hasty.line);
  if_(hasty.needs_care, [&] {
    for_<u64>(0, line.size,
              [&](Value<u64> k) { store(position + k, sample({line.index * line.size + k})); });
  });
}

void Skeleton::store_clipped(Value<u64> position, AnyValue line) const {
  const int line_size = line.type().width;
  const auto store_each = [&] {
    for_<u32>(0, line_size, [&](Value<u32> k) {
      const Value<u64> element = (position + cast<u64>(k)).named("element");
      if_(element < size(), [&] { store(element, ir::pick(line, k.any(), SourceLine::here())); });
    });
  };
  if (line_size == 1) {
    store_each();
    return;
  }
  const Value<u64> starts = (max(size(), line_size - 1) - (line_size - 1)).named("whole_starts");
  if_(position < starts, [&] { store(position, line); }, store_each);
}

}  // namespace variate::sampling
