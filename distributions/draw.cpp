#include "variate/distributions/draw.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/distributions/fill/param_guard.hpp"
#include "variate/ir/front/function.hpp"

namespace variate {
namespace {

/// As a function a draw is pure, retry loop and all, so the order of two in one C++ expression
/// cannot show in the source. A function cannot read a buffer, though.
AnyValue sample_in_function(const sampling::LineSampler& sampler, const std::string& name,
                            const KeyArg& key, const Index& line, int line_size,
                            const std::vector<ParamInput>& params) {
  FunctionHeader header{
      .name = fmt::format("{}_{}", name, name_of(Type{sampler.dtype(), line_size})),
      .inputs = {"seed", "stream", line_size == 1 ? "index" : "line"},
      .where = line.where};
  std::vector<AnyValue> arguments = {key.seed.any(), key.stream.any(), line.value};
  for (std::size_t k = 0; k < params.size(); ++k) {
    header.inputs.push_back(sampler.name_of_use(sampler.uses()[k]));
    arguments.push_back(std::get<AnyValue>(params[k]));
  }
  const auto body = [&](std::span<const AnyValue> inputs) {
    const auto passed = [&](Value<u32>) {
      return std::vector<ParamInput>(inputs.begin() + 3, inputs.end());
    };
    return sampler.sample({Value<u64>(inputs[0]), Value<u64>(inputs[1])},
                          {Value<u64>(inputs[2]), line_size}, passed);
  };
  return ir::trace_call(header, arguments, body);
}

AnyValue sample(DType dtype, const Distribution& distribution, const KeyArg& key, const Index& line,
                int line_size, const Engine& engine) {
  if (line_size < 1 || line_size > max_line_size) {
    throw InputError(fmt::format("a line holds 1 to {} values, not {}", max_line_size, line_size));
  }
  distribution.check(dtype);
  const sampling::LineSampler sampler(distribution, dtype, engine);
  const sampling::GuardedInputs guarded = sampling::guard_inputs(sampler, distribution);
  const auto is_table = [](const ParamInput& input) {
    return std::holds_alternative<DiscreteTable>(input);
  };
  const auto inputs = [&](Value<u32> /*place*/) { return guarded.inputs; };
  const AnyValue values = std::ranges::any_of(guarded.inputs, is_table)
                              ? sampler.sample(key, {Value<u64>(line.value), line_size}, inputs)
                              : sample_in_function(sampler, distribution.family().name(), key, line,
                                                   line_size, guarded.inputs);
  return sampling::mark_invalid(values, guarded.valid);
}

}  // namespace

AnyValue draw_line(DType dtype, const Distribution& distribution, const KeyArg& key,
                   const Index& line, int line_size, const Engine& engine) {
  try {
    return sample(dtype, distribution, key, line, line_size, engine);
  } catch (const KernelError&) {
    throw;
  } catch (const InputError& error) {
    throw KernelError(line.where, error.what());
  }
}

}  // namespace variate
