#pragma once

#include "variate/distributions/params/param.hpp"

namespace variate::sampling {

// The same conversions on the host and in a kernel. They agree on every number that both can hold.

/// The bits of `number` in that form.
u64 number_in_form(Number number, ParamForm form);

AnyValue value_in_form(AnyValue value, ParamForm form);

}  // namespace variate::sampling
