#include "variate/distributions/fill/plan/fill_call.hpp"

#include "variate/distributions/params/array_forms.hpp"
#include "variate/distributions/params/param_forms.hpp"
#include "variate/runtime/support/per_thread.hpp"

namespace variate::sampling {

Arguments& fresh_arguments() {
  Arguments& arguments = runtime::per_thread<FillCall, Arguments>();
  arguments.clear();
  arguments.reserve(256);
  return arguments;
}

runtime::Argument argument_for(const Param& param, ParamForm form, const Device& device) {
  if (param.is_array()) {
    return array_in_form(param.array(), form, device).argument();
  }
  return {.dtype = form.dtype, .bits = number_in_form(param.number(), form)};
}

}  // namespace variate::sampling
