#include "variate/distributions/draw/kernel_draw.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace variate::sampling {
namespace {

KernelDraw prepare(const Distribution& distribution, DType dtype, const Engine& engine) {
  distribution.check(dtype);
  if (const std::optional<Distribution> other = distribution.resolved()) {
    if (std::ranges::none_of(other->params(), &Param::is_array)) {
      return prepare(*other, dtype, engine);
    }
    throw InputError(fmt::format(
        "this method of {} reads a table; pass the kernel that of resolved(), and draw a Discrete",
        distribution.family().name()));
  }
  const LineSampler sampler(distribution, dtype, engine);
  Params params;
  std::ranges::copy(distribution.params(), params.begin());
  return {sampler, sampler.inputs_of(params)};
}

}  // namespace

KernelDraw KernelDraw::of(const Distribution& distribution, DType dtype, const Engine& engine,
                          SourceLine where) {
  try {
    return prepare(distribution, dtype, engine);
  } catch (const KernelError&) {
    throw;
  } catch (const InputError& error) {
    throw KernelError(where, error.what());
  }
}

AnyValue KernelDraw::sample(const KeyArg& key, const LinePlace& line) const {
  return sampler.sample(key, line, [&](Value<u32> /*place*/) { return inputs; }).line;
}

}  // namespace variate::sampling
