#include "variate/runtime/backends/backends.hpp"

#include "variate/runtime/backends/cpu/cpu_backend.hpp"
#include "variate/runtime/backends/cuda/cuda_backend.hpp"
#include "variate/runtime/backends/hip/hip_backend.hpp"
#include "variate/runtime/backends/reference/reference_backend.hpp"
#include "variate/runtime/backends/vulkan/vulkan_backend.hpp"
#include "variate/runtime/backends/webgpu/webgpu_backend.hpp"

namespace variate::runtime {

std::span<const BackendEntry> backends() {
  static constexpr std::array table = {
      BackendEntry{"cuda", list_cuda, open_cuda},
      BackendEntry{"hip", list_hip, open_hip},
      BackendEntry{"vulkan", list_vulkan, open_vulkan},
      BackendEntry{"webgpu", list_webgpu, open_webgpu},
      BackendEntry{"cpu", list_cpu, open_cpu},
      BackendEntry{"reference", list_reference, open_reference},
  };
  return table;
}

const Backend& backend_of(const Device& device) {
  return *device.empty(DType::u8, 0).argument().owner;
}

}  // namespace variate::runtime
