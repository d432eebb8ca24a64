#include "variate/distributions/fill.hpp"

#include <fmt/core.h>

#include "variate/distributions/fill/plan.hpp"
#include "variate/distributions/fill/skeleton.hpp"
#include "variate/distributions/param_forms.hpp"
#include "variate/ir/float_mode.hpp"
#include "variate/runtime/parts.hpp"

namespace variate {

void fill(const AnyBuffer& out, const Distribution& distribution, Key key,
          const FillOptions& options) {
  const ir::DefaultFloatMode float_mode;
  const Device device = out.device();
  const auto plan = sampling::find_plan(distribution, out.dtype(), device.info().kind, options);
  if (out.size() > 0 && out.size() - 1 > ~options.first) {
    throw InputError(
        fmt::format("{} elements from the index {} on run past 2^64; start earlier, "
                    "or go on in another stream",
                    out.size(), options.first));
  }

  using runtime::Argument;
  std::array<Argument, sampling::max_fill_arguments> arguments = {
      out.argument(), Argument::scalar(key.seed), Argument::scalar(key.stream),
      Argument::scalar(options.first)};
  std::size_t count = 4;
  for (const sampling::ParamUse& use : plan->uses) {
    const Number number = distribution.params()[use.param].number();
    arguments.at(count++) = {.dtype = use.form.dtype, .bits = number_in_form(number, use.form)};
  }
  runtime::for_each_part(out.argument(), [&](const Argument& part, u64 skipped) {
    const u64 first = options.first + skipped;
    arguments[0] = part;
    arguments[3] = Argument::scalar(first);
    device.launch_with(plan->kernel, sampling::fill_invocations(plan->tuning, first, part.size),
                       std::span(arguments).first(count));
  });
}

Kernel fill_kernel(const Distribution& distribution, DType dtype, DeviceKind device,
                   const FillOptions& options) {
  return sampling::find_plan(distribution, dtype, device, options)->kernel;
}

Tuning fill_tuning(const Distribution& distribution, DType dtype, DeviceKind device,
                   const FillOptions& options) {
  return sampling::find_plan(distribution, dtype, device, options)->tuning;
}

}  // namespace variate
