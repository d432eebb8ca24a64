#include "variate/distributions/fill/walks/skeleton.hpp"

#include "variate/ir/front/front.hpp"

namespace variate::sampling {
namespace {

/// A CPU writes an output that is never read past its caches, where mending it would be slow.
Access access_for(const LineSampler& sampler) {
  return sampler.gains_by_late_retries() ? Access::read_write : Access::write;
}

}  // namespace

Skeleton::Skeleton(const LineSampler& sampler, const Tuning& tuning)
    : sampler_(sampler),
      tuning_(tuning),
      out_(AnyArray::buffer("out", sampler.dtype(), access_for(sampler))),
      key_(KeyArg::declare("")),
      first_(Value<u64>::declare("first")) {
  for (const ParamUse& use : sampler.uses()) {
    inputs_.params.push_back(declare_input(name_of_use(sampler.description(), use), use.form));
  }
}

AnyValue Skeleton::sample(const LinePlace& line) const {
  return sampler_.sample(key_, line, [&](Value<u32> /*place*/) { return inputs_; }).line;
}

AnyValue Skeleton::sample_at(const Coordinate& coordinate) const {
  return sampler_.sample_at(coordinate, inputs_).line;
}

Sampled Skeleton::sample_hastily(const LinePlace& line) const {
  return sampler_.sample_hastily(key_, line, [&](Value<u32> /*place*/) { return inputs_; });
}

LineSampler::FirstAttempts Skeleton::attempt_each(const LinePlace& line) const {
  return sampler_.attempt_each(key_, line, [&](Value<u32> /*place*/) { return inputs_; });
}

Attempt Skeleton::retry(Value<u64> index, Value<u32> count) const {
  return sampler_.retry(key_, index, count, inputs_);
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
