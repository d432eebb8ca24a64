#include "variate/distributions/draw.hpp"

#include <fmt/core.h>

#include "variate/distributions/fill/param_guard.hpp"
#include "variate/ir/front/function.hpp"

namespace variate {

AnyValue draw_line(DType dtype, const Distribution& distribution, const KeyArg& key,
                   const Index& line, int line_size, const Engine& engine) {
  if (line_size < 1 || line_size > max_line_size) {
    throw KernelError(line.where,
                      fmt::format("a line holds 1 to {} values, not {}", max_line_size, line_size));
  }
  try {
    distribution.check(dtype);
  } catch (const InputError& error) {
    throw KernelError(line.where, error.what());
  }
  const sampling::LineSampler sampler(distribution, dtype, engine);
  const sampling::GuardedInputs guarded = sampling::guard_inputs(sampler, distribution);

  // As a function it is pure, retry loop and all, so the order of two draws in one C++ expression
  // cannot show in the source.
  FunctionHeader header{
      .name = fmt::format("{}_{}", distribution.family().name(), name_of(Type{dtype, line_size})),
      .inputs = {"seed", "stream", line_size == 1 ? "index" : "line"},
      .where = line.where};
  std::vector<AnyValue> arguments = {key.seed.any(), key.stream.any(), line.value};
  for (std::size_t k = 0; k < guarded.inputs.size(); ++k) {
    header.inputs.push_back(sampler.name_of_use(sampler.uses()[k]));
    arguments.push_back(guarded.inputs[k]);
  }
  const auto body = [&](std::span<const AnyValue> inputs) {
    const auto params = [&](Value<u32>) { return std::vector(inputs.begin() + 3, inputs.end()); };
    return sampler.sample({Value<u64>(inputs[0]), Value<u64>(inputs[1])},
                          {Value<u64>(inputs[2]), line_size}, params);
  };
  return sampling::mark_invalid(ir::trace_call(header, arguments, body), guarded.valid);
}

}  // namespace variate
