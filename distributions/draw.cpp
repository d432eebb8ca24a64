#include "variate/distributions/draw.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/distributions/fill/line_sampler.hpp"
#include "variate/ir/front/function.hpp"

namespace variate {
namespace {

/// As a function a draw is pure, retry loop and all, so the order of two in one C++ expression
/// cannot show in the source. A function cannot read a buffer, though.
AnyValue sample_in_function(const sampling::LineSampler& sampler, const KeyArg& key,
                            const Index& line, int line_size,
                            const sampling::ElementInputs& given) {
  const Description& description = sampler.description();
  FunctionHeader header{
      .name = fmt::format("{}_{}", description.name, name_of(Type{sampler.dtype(), line_size})),
      .inputs = {"seed", "stream", line_size == 1 ? "index" : "line"},
      .where = line.where};
  std::vector<AnyValue> arguments = {key.seed.any(), key.stream.any(), line.value};
  for (std::size_t k = 0; k < given.params.size(); ++k) {
    header.inputs.push_back(name_of_use(description, sampler.uses()[k]));
    arguments.push_back(std::get<AnyValue>(given.params[k]));
  }
  if (sampler.is_guarded()) {
    header.inputs.emplace_back("problems");
    arguments.push_back(given.problems.any());
  }
  const auto body = [&](std::span<const AnyValue> inputs) {
    const std::span params = inputs.subspan(3, given.params.size());
    sampling::ElementInputs passed{{params.begin(), params.end()},
                                   sampler.is_guarded() ? Value<u32>(inputs.back()) : 0};
    const KeyArg own_key{Value<u64>(inputs[0]), Value<u64>(inputs[1])};
    const auto same = [&](Value<u32> /*place*/) { return passed; };
    return sampler.sample(own_key, {Value<u64>(inputs[2]), line_size}, same).line;
  };
  return ir::trace_call(header, arguments, body);
}

AnyValue sample(DType dtype, const Distribution& distribution, const KeyArg& key, const Index& line,
                int line_size, const Engine& engine) {
  if (line_size < 1 || line_size > max_line_size) {
    throw InputError(fmt::format("a line holds 1 to {} values, not {}", max_line_size, line_size));
  }
  distribution.check(dtype);
  if (const std::optional<Distribution> other = distribution.resolved()) {
    if (std::ranges::none_of(other->params(), &Param::is_array)) {
      return sample(dtype, *other, key, line, line_size, engine);
    }
    throw InputError(fmt::format(
        "this method of {} reads a table; pass the kernel that of resolved(), and draw a Discrete",
        distribution.family().name()));
  }
  const sampling::LineSampler sampler(distribution, dtype, engine);
  Params params;
  std::ranges::copy(distribution.params(), params.begin());
  sampling::ElementInputs inputs = sampler.inputs_of(params);
  if (std::ranges::none_of(params, &Param::is_table)) {
    return sample_in_function(sampler, key, line, line_size, inputs);
  }
  const auto same = [&](Value<u32> /*place*/) { return inputs; };
  return sampler.sample(key, {Value<u64>(line.value), line_size}, same).line;
}

}  // namespace

AnyValue draw_line(DType dtype, const Distribution& distribution, const KeyArg& key,
                   const Index& line, int line_size, EngineRef engine) {
  try {
    return sample(dtype, distribution, key, line, line_size, *engine);
  } catch (const KernelError&) {
    throw;
  } catch (const InputError& error) {
    throw KernelError(line.where, error.what());
  }
}

}  // namespace variate
