#include "variate/runtime/backends/cuda/driver.hpp"

#include <string>

#include <fmt/core.h>

#include "variate/ir/support/error.hpp"

namespace variate::runtime::cuda {

Driver::Driver()
    : Api("CUDA", {"the CUDA driver",
                   {"libcuda.so.1"},
                   "install NVIDIA's driver for CUDA 12 or later, on a machine with its GPU"}) {
  if (const Result result = library.get<Result(unsigned)>("cuInit")(0); result != Result::success) {
    throw Error(
        fmt::format("the CUDA driver cannot start: {}; check nvidia-smi and CUDA_VISIBLE_DEVICES",
                    describe(result)));
  }
}

std::string Driver::describe(Result result) const {
  const char* code = nullptr;
  const char* meaning = nullptr;
  if (get_error_name(result, &code) != Result::success ||
      get_error_string(result, &meaning) != Result::success) {
    return fmt::format("error {}", static_cast<int>(result));
  }
  return fmt::format("{} ({})", meaning, code);
}

const Driver& driver() {
  static const auto& loaded = *new Driver;  // Static destructors may still call it.
  return loaded;
}

}  // namespace variate::runtime::cuda
