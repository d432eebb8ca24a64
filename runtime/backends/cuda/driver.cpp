#include "variate/runtime/backends/cuda/driver.hpp"

#include <string>

#include <fmt/core.h>

#include "variate/ir/support/error.hpp"
#include "variate/runtime/support/shared_library.hpp"

namespace variate::runtime::cuda {
namespace {

std::string describe(const Driver& api, Result result) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (api.get_error_name(result, &name) != Result::success ||
      api.get_error_string(result, &meaning) != Result::success) {
    return fmt::format("error {}", static_cast<int>(result));
  }
  return fmt::format("{} ({})", meaning, name);
}

/// Where cuda.h maps a name to its _v2, the plain symbol is an older function with other types.
Driver bind_functions(const SharedLibrary& library) {
  Driver api{};
  api.name = "CUDA";
  api.describe = [](Result result) { return describe(driver(), result); };
  library.bind(api.get_error_name, "cuGetErrorName");
  library.bind(api.get_error_string, "cuGetErrorString");
  library.bind(api.get_version, "cuDriverGetVersion");
  library.bind(api.device_get_count, "cuDeviceGetCount");
  library.bind(api.device_get, "cuDeviceGet");
  library.bind(api.device_get_name, "cuDeviceGetName");
  library.bind(api.device_get_attribute, "cuDeviceGetAttribute");
  library.bind(api.primary_context_retain, "cuDevicePrimaryCtxRetain");
  library.bind(api.primary_context_release, "cuDevicePrimaryCtxRelease_v2");
  library.bind(api.primary_context_state, "cuDevicePrimaryCtxGetState");
  library.bind(api.context_get_current, "cuCtxGetCurrent");
  library.bind(api.context_get_device, "cuCtxGetDevice");
  library.bind(api.context_get_id, "cuCtxGetId");
  library.bind(api.context_push, "cuCtxPushCurrent_v2");
  library.bind(api.context_pop, "cuCtxPopCurrent_v2");
  library.bind(api.pointer_get_attribute, "cuPointerGetAttribute");
  library.bind(api.memory_get_info, "cuMemGetInfo_v2");
  library.bind(api.memory_allocate, "cuMemAlloc_v2");
  library.bind(api.memory_free, "cuMemFree_v2");
  library.bind(api.host_allocate, "cuMemHostAlloc");
  library.bind(api.host_get_address, "cuMemHostGetDevicePointer_v2");
  library.bind(api.copy_to_device, "cuMemcpyHtoDAsync_v2");
  library.bind(api.copy_to_host, "cuMemcpyDtoHAsync_v2");
  library.bind(api.stream_create, "cuStreamCreate");
  library.bind(api.stream_synchronize, "cuStreamSynchronize");
  library.bind(api.stream_wait_event, "cuStreamWaitEvent");
  library.bind(api.stream_is_capturing, "cuStreamIsCapturing");
  library.bind(api.exchange_capture_mode, "cuThreadExchangeStreamCaptureMode");
  library.bind(api.event_create, "cuEventCreate");
  library.bind(api.event_destroy, "cuEventDestroy_v2");
  library.bind(api.event_record, "cuEventRecord");
  // The exception: this one's _v2 has the same type, and early drivers for CUDA 12 lack it.
  library.bind(api.event_elapsed_time, "cuEventElapsedTime");
  library.bind(api.module_load, "cuModuleLoadData");
  library.bind(api.module_unload, "cuModuleUnload");
  library.bind(api.module_get_function, "cuModuleGetFunction");
  library.bind(api.launch, "cuLaunchKernel");
  return api;
}

Driver load_driver() {
  const SharedLibrary library(
      "the CUDA driver", {"libcuda.so.1"},
      "install NVIDIA's driver for CUDA 12 or later, on a machine with its GPU");
  const Driver api = bind_functions(library);
  const Result result = library.get<Result(unsigned)>("cuInit")(0);
  if (result != Result::success) {
    throw Error(
        fmt::format("the CUDA driver cannot start: {}; check nvidia-smi and CUDA_VISIBLE_DEVICES",
                    describe(api, result)));
  }
  return api;
}

}  // namespace

const Driver& driver() {
  static const Driver loaded = load_driver();
  return loaded;
}

}  // namespace variate::runtime::cuda
