#include "variate/distributions/fill.hpp"

#include "variate/distributions/fill/engine_limits.hpp"
#include "variate/distributions/fill/plan.hpp"
#include "variate/distributions/fill/walk.hpp"
#include "variate/distributions/param_forms.hpp"
#include "variate/distributions/weights.hpp"
#include "variate/ir/float_mode.hpp"
#include "variate/runtime/parts.hpp"

namespace variate {
namespace {

/// A table's buffer lives as long as the parameter's weights.
runtime::Argument argument_for(const Param& param, ParamForm form, const Device& device) {
  if (form.kind == ParamForm::Kind::table) {
    return param.weights().table(form.method, device).argument();
  }
  return {.dtype = form.dtype, .bits = number_in_form(param.number(), form)};
}

}  // namespace

void fill(const AnyBuffer& out, const Distribution& distribution, Key key,
          const FillOptions& options) {
  const ir::DefaultFloatMode float_mode;
  const Device device = out.device();
  const auto plan = sampling::find_plan(distribution, out.dtype(), device.info().kind, options);
  sampling::check_engine_limits(key, out.size(), plan->element_bits, options);
  runtime::for_each_part(out.argument(), [&](const runtime::Argument& part, u64 done) {
    FillOptions part_options = options;
    part_options.first += done;
    sampling::FillLaunch launch(plan->kernel, device, part, key, part_options);
    for (const sampling::ParamUse& use : plan->uses) {
      launch.add(argument_for(distribution.params()[use.param], use.form, device));
    }
    sampling::walk_for(*options.engine).launch(launch, plan->tuning, plan->element_bits);
  });
}

void check_fill(const Distribution& distribution, DType dtype, u64 size, Key key,
                const FillOptions& options) {
  const auto plan = sampling::find_plan(distribution, dtype, DeviceKind::interpreter, options);
  sampling::check_engine_limits(key, size, plan->element_bits, options);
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
