#pragma once

#include "variate/distributions/fill/line_sampler.hpp"
#include "variate/distributions/fill/tuning.hpp"
#include "variate/runtime/device.hpp"

namespace variate::sampling {

/// `asked` with defaults in place of its zeros. Throws an InputError if it is impossible.
Tuning complete_tuning(Tuning asked, const LineSampler& sampler, DeviceKind device);

}  // namespace variate::sampling
