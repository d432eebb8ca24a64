#include "variate/distributions/fill/plan/engine_limits.hpp"
#include "variate/distributions/fill/tuning/default_tuning.hpp"
#include "variate/distributions/fill/walks/sobol_coordinates.hpp"
#include "variate/distributions/fill/walks/strided_walks.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::sampling {
namespace {

/// The coordinate of the element with that index.
using Coordinates = std::function<Coordinate(const KeyArg& key, Value<u64> index)>;

template <class Word>
Coordinates declare_coordinates(const LineSampler& sampler) {
  const auto directions = SobolArg<Word>::declare("directions");
  const auto dimensions = Value<u64>::declare("dimensions");
  return [=, &sampler](const KeyArg& key, Value<u64> index) {
    const Value<u64> point = (index / dimensions).named("point");
    const Value<u32> dimension = cast<u32>(index - point * dimensions).named("dimension");
    const Value<Word> word = directions.at(point, dimension);
    return SobolCoordinates<Word>(sampler, key, dimension).of(word);
  };
}

}  // namespace

Tuning complete_scattered(Tuning asked, DeviceKind device) {
  Tuning tuning = complete_tuning(asked, {1, 8, 1, device == DeviceKind::gpu ? 128 : 32});
  tuning.line_size = 1;
  tuning.unroll = 1;
  return tuning;
}

void trace_scattered(const LineSampler& sampler, const Operands& operands, const Tuning& tuning) {
  const Engine& engine = sampler.engine();
  const auto count = Value<u32>::declare("count");
  Coordinates coordinates;
  if (engine.kind == Engine::Kind::quasi) {
    coordinates = engine.word == DType::u32 ? declare_coordinates<u32>(sampler)
                                            : declare_coordinates<u64>(sampler);
  }
  const Value<u32> own =
      workgroup_index() * (tuning.workgroup_size * tuning.values_per_thread) + local_index();
  for_<u32>(0, tuning.values_per_thread, [&](Value<u32> turn) {
    const Value<u32> item = (own + turn * tuning.workgroup_size).named("item");
    break_if(item >= count);
    const Place place = operands.locate(item);
    const KeyArg key = operands.key(place);
    const Value<u64> index = place[index_mover].named("index");
    ElementInputs inputs = sampler.inputs_of(operands.params_of(operands.load_fixed(place), 0));
    const Sampled sampled = coordinates
                                ? sampler.sample_at(coordinates(key, index), inputs)
                                : sampler.sample(key, {index}, [&](auto) { return inputs; });
    operands.out().store(place[out_mover], sampled.line);
    operands.report(sampled.problems);
  });
}

u64 launch_scattered(Arguments& arguments, const Layout& box, const Tuning& tuning,
                     const FillCall& call) {
  arguments.push_back(runtime::Argument::scalar(static_cast<u32>(box.count())));
  if (call.options.engine->kind == Engine::Kind::quasi) {
    arguments.push_back(directions_for(call.options, call.dimensions).on(call.device).argument());
    arguments.push_back(runtime::Argument::scalar(call.dimensions));
  }
  const u64 tiles = (box.count() - 1) / tuning.workgroup_size / tuning.values_per_thread + 1;
  return tiles * tuning.workgroup_size;
}

}  // namespace variate::sampling
