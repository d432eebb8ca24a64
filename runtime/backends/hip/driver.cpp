#include "variate/runtime/backends/hip/driver.hpp"

#include <fmt/core.h>

#include "variate/ir/support/error.hpp"
#include "variate/runtime/compile/hip/rocm.hpp"

namespace variate::runtime::hip {
namespace {

std::string describe(const Driver& api, Result result) {
  return fmt::format("{} ({})", api.get_error_string(result), api.get_error_name(result));
}

Driver bind_functions(const SharedLibrary& library) {
  Driver api{};
  api.name = "HIP";
  api.describe = [](Result result) { return describe(driver(), result); };
  api.forget_failure = [] { driver().take_last_error(); };
  library.bind(api.get_error_name, "hipGetErrorName");
  library.bind(api.get_error_string, "hipGetErrorString");
  library.bind(api.take_last_error, "hipGetLastError");
  library.bind(api.device_get_count, "hipGetDeviceCount");
  library.bind(api.device_get, "hipDeviceGet");
  library.bind(api.device_get_name, "hipDeviceGetName");
  library.bind(api.device_get_attribute, "hipDeviceGetAttribute");
  library.bind(api.get_device, "hipGetDevice");
  library.bind(api.set_device, "hipSetDevice");
  library.bind(api.get_device_properties, "hipGetDevicePropertiesR0600");
  library.bind(api.pointer_get_attribute, "hipPointerGetAttribute");
  library.bind(api.get_address_range, "hipMemGetAddressRange");
  library.bind(api.memory_get_info, "hipMemGetInfo");
  library.bind(api.memory_allocate, "hipMalloc");
  library.bind(api.memory_free, "hipFree");
  library.bind(api.host_allocate, "hipHostMalloc");
  library.bind(api.host_get_address, "hipHostGetDevicePointer");
  library.bind(api.copy_to_device, "hipMemcpyHtoDAsync");
  library.bind(api.copy_to_host, "hipMemcpyDtoHAsync");
  library.bind(api.stream_create, "hipStreamCreateWithFlags");
  library.bind(api.stream_synchronize, "hipStreamSynchronize");
  library.bind(api.stream_wait_event, "hipStreamWaitEvent");
  library.bind(api.stream_is_capturing, "hipStreamIsCapturing");
  library.bind(api.exchange_capture_mode, "hipThreadExchangeStreamCaptureMode");
  library.bind(api.event_create, "hipEventCreateWithFlags");
  library.bind(api.event_destroy, "hipEventDestroy");
  library.bind(api.event_record, "hipEventRecord");
  library.bind(api.event_elapsed_time, "hipEventElapsedTime");
  library.bind(api.module_load, "hipModuleLoadData");
  library.bind(api.module_unload, "hipModuleUnload");
  library.bind(api.module_get_function, "hipModuleGetFunction");
  library.bind(api.launch, "hipModuleLaunchKernel");
  return api;
}

/// The first call of any kind starts the runtime.
Driver load_driver() {
  const Driver api = bind_functions(
      load_from_rocm("HIP's runtime", "amdhip64", "VARIATE_HIP",
                     "install ROCm 6 or 7 on a machine with an AMD GPU, or set ROCM_PATH to it"));
  int count = 0;
  const Result result = api.device_get_count(&count);
  if (result != Result::success || count == 0) {
    api.take_last_error();
    throw Error(fmt::format("HIP sees no GPU: {}; check rocminfo and HIP_VISIBLE_DEVICES",
                            describe(api, result)));
  }
  return api;
}

}  // namespace

const Driver& driver() {
  static Driver loaded = load_driver();  // Not const, so that a test can make a call fail.
  return loaded;
}

}  // namespace variate::runtime::hip
