#include "variate/distributions/fill/walks/point_table.hpp"
#include "variate/distributions/fill/walks/walk.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::sampling {
namespace {

/// The coordinate of the element with that index.
using Coordinates = std::function<Coordinate(const KeyArg& key, Value<u64> index)>;

Coordinates declare_coordinates(ArgumentList& arguments, const LineSampler& sampler) {
  const PointTable table(arguments, sampler);
  const auto dimensions =
      arguments.scalar<u64>("dimensions", [](const Launch& at) { return at.box.dimensions; });
  return [=](const KeyArg& key, Value<u64> index) {
    const Value<u64> point = (index / dimensions).named("point");
    const Value<u32> dimension = cast<u32>(index - point * dimensions).named("dimension");
    return table.points().at(table.axis(key, dimension), point);
  };
}

Tuning complete(Tuning asked, const LineSampler& /*sampler*/, DeviceKind device) {
  Tuning tuning = complete_tuning(asked, {1, 8, 1, device == DeviceKind::gpu ? 128 : 32});
  tuning.line_size = 1;
  tuning.unroll = 1;
  return tuning;
}

Schedule trace(const Skeleton& skeleton) {
  ArgumentList& arguments = skeleton.arguments();
  const LineSampler& sampler = skeleton.sampler();
  const Engine& engine = sampler.engine();
  const Tuning tuning = skeleton.tuning();
  const auto count =
      arguments.scalar<u32>("count", [](const Launch& at) { return at.box.count(); });
  Coordinates coordinates;
  if (engine.is_quasi()) {
    coordinates = declare_coordinates(arguments, sampler);
  }
  const Value<u32> own =
      workgroup_index() * (tuning.workgroup_size * tuning.values_per_thread) + local_index();
  for_<u32>(0, tuning.values_per_thread, [&](Value<u32> turn) {
    const Value<u32> item = (own + turn * tuning.workgroup_size).named("item");
    break_if(item >= count);
    const Place place = skeleton.locate(item);
    const KeyArg key = skeleton.key(place);
    const Value<u64> index = place[index_cursor].named("index");
    ElementInputs inputs = skeleton.inputs_of(skeleton.load_fixed(place), 0);
    const Sampled sampled = coordinates
                                ? sampler.sample_at(coordinates(key, index), inputs)
                                : sampler.sample(key, {index}, [&](auto) { return inputs; });
    skeleton.store(place[out_cursor], sampled.line);
    skeleton.report(sampled.problems);
  });
  return {[tuning](const Launch& at) {
    const u64 tiles = (at.box.count() - 1) / tuning.workgroup_size / tuning.values_per_thread + 1;
    return tiles * tuning.workgroup_size;
  }};
}

}  // namespace

const Walk scattered_walk = {complete, trace};

}  // namespace variate::sampling
