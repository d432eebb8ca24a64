#include "variate/runtime/backends/hip/driver.hpp"

#include <fmt/core.h>

#include "variate/ir/support/error.hpp"
#include "variate/runtime/compile/hip/rocm.hpp"

namespace variate::runtime::hip {

Driver::Driver()
    : Api("HIP", load_from_rocm(
                     "HIP's runtime", "amdhip64", "VARIATE_HIP",
                     "install ROCm 6 or 7 on a machine with an AMD GPU, or set ROCM_PATH to it")) {
  // The first call of any kind starts the runtime.
  int count = 0;
  if (const Result result = device_get_count(&count); result != Result::success || count == 0) {
    forget_failure();
    throw Error(fmt::format("HIP sees no GPU: {}; check rocminfo and HIP_VISIBLE_DEVICES",
                            describe(result)));
  }
}

std::string Driver::describe(Result result) const {
  return fmt::format("{} ({})", get_error_string(result), get_error_name(result));
}

const Driver& driver() {
  static const auto& loaded = *new Driver;  // Static destructors may still call it.
  return loaded;
}

}  // namespace variate::runtime::hip
