#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "variate/runtime/support/home_process.hpp"
#include "variate/runtime/support/shared_library.hpp"

/// The back end that CUDA and HIP share. Their drivers have nearly the same interface.
namespace variate::runtime::stream_gpu {

enum class Result : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  invalid_image = 200,
  invalid_context = 201,
  no_binary_for_gpu = 209,
  ecc_uncorrectable = 214,
  contained = 226,
  illegal_address = 700,
  launch_timeout = 702,
  failed_assertion = 710,
  first_hardware_fault = 714,
  launch_failed = 719,
  tensor_memory_leak = 721,
  client_terminated = 810,
  external_device = 911,
};

/// A device address. HIP declares it as a pointer, which is passed the same way.
using Address = std::uint64_t;
using StreamHandle = struct OpaqueStream*;
using EventHandle = struct OpaqueEvent*;
using ModuleHandle = struct OpaqueModule*;
using FunctionHandle = struct OpaqueFunction*;

/// The pointer attribute that is the number of the device that the memory is on.
inline constexpr int device_ordinal_attribute = 9;
/// Host memory that every context may use, and that kernels can address.
inline constexpr unsigned portable_and_mapped = 3;
inline constexpr unsigned non_blocking_stream = 1;
inline constexpr unsigned untimed_event = 2;
inline constexpr int relaxed_capture_mode = 2;

/// The functions that have the same types and meanings in cuda.h and hip_runtime_api.h, declared
/// here so that building needs neither. Where cuda.h maps a name to its _v2, the plain symbol is an
/// older function with other types.
struct Api {
  Api(std::string_view api_name, SharedLibrary loaded)
      : name(api_name), library(std::move(loaded)) {}
  virtual ~Api() = default;

  Symbol find(const char* in_cuda, const char* in_hip) const {
    return library[name == "CUDA" ? in_cuda : in_hip];
  }

  virtual std::string describe(Result result) const = 0;
  /// Keeps a failure that we have handled from reaching the host program's own error checks.
  virtual void forget_failure() const {}
  /// Unless `result` is success, throws an Error that says that it cannot do `action`, and why.
  void check(Result result, std::string_view action) const;

  std::string_view name;  ///< "CUDA" or "HIP".
  SharedLibrary library;
  HomeProcess home;

  Result (*device_get_count)(int*) = find("cuDeviceGetCount", "hipGetDeviceCount");
  Result (*device_get)(int* device, int ordinal) = find("cuDeviceGet", "hipDeviceGet");
  Result (*device_get_name)(char*, int capacity, int device) = find("cuDeviceGetName",
                                                                    "hipDeviceGetName");
  Result (*device_get_attribute)(int*, int attribute, int device) = find("cuDeviceGetAttribute",
                                                                         "hipDeviceGetAttribute");

  Result (*pointer_get_attribute)(void*, int attribute, Address) = find("cuPointerGetAttribute",
                                                                        "hipPointerGetAttribute");
  Result (*memory_get_info)(std::size_t* free, std::size_t* total) = find("cuMemGetInfo_v2",
                                                                          "hipMemGetInfo");
  Result (*memory_allocate)(Address*, std::size_t bytes) = find("cuMemAlloc_v2", "hipMalloc");
  Result (*memory_free)(Address) = find("cuMemFree_v2", "hipFree");
  Result (*host_allocate)(void**, std::size_t bytes, unsigned flags) = find("cuMemHostAlloc",
                                                                            "hipHostMalloc");
  Result (*host_get_address)(Address*, void* host,
                             unsigned flags) = find("cuMemHostGetDevicePointer_v2",
                                                    "hipHostGetDevicePointer");
  Result (*copy_to_device)(Address to, const void* from, std::size_t bytes,
                           StreamHandle) = find("cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync");
  Result (*copy_to_host)(void* to, Address from, std::size_t bytes,
                         StreamHandle) = find("cuMemcpyDtoHAsync_v2", "hipMemcpyDtoHAsync");

  Result (*stream_create)(StreamHandle*, unsigned flags) = find("cuStreamCreate",
                                                                "hipStreamCreateWithFlags");
  Result (*stream_synchronize)(StreamHandle) = find("cuStreamSynchronize", "hipStreamSynchronize");
  Result (*stream_wait_event)(StreamHandle, EventHandle,
                              unsigned flags) = find("cuStreamWaitEvent", "hipStreamWaitEvent");
  Result (*stream_is_capturing)(StreamHandle, int* status) = find("cuStreamIsCapturing",
                                                                  "hipStreamIsCapturing");
  Result (*exchange_capture_mode)(int*) = find("cuThreadExchangeStreamCaptureMode",
                                               "hipThreadExchangeStreamCaptureMode");

  Result (*event_create)(EventHandle*, unsigned flags) = find("cuEventCreate",
                                                              "hipEventCreateWithFlags");
  Result (*event_destroy)(EventHandle) = find("cuEventDestroy_v2", "hipEventDestroy");
  Result (*event_record)(EventHandle, StreamHandle) = find("cuEventRecord", "hipEventRecord");
  // This one's _v2 has the same type, and early drivers for CUDA 12 lack it.
  Result (*event_elapsed_time)(float* milliseconds, EventHandle start,
                               EventHandle end) = find("cuEventElapsedTime", "hipEventElapsedTime");

  Result (*module_load)(ModuleHandle*, const void* image) = find("cuModuleLoadData",
                                                                 "hipModuleLoadData");
  Result (*module_unload)(ModuleHandle) = find("cuModuleUnload", "hipModuleUnload");
  Result (*module_get_function)(FunctionHandle*, ModuleHandle,
                                const char* name) = find("cuModuleGetFunction",
                                                         "hipModuleGetFunction");
  Result (*launch)(FunctionHandle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   StreamHandle, void** arguments,
                   void** extra) = find("cuLaunchKernel", "hipModuleLaunchKernel");
};

/// The handle of the device with that number.
int device_at(const Api& api, int ordinal);
int device_attribute(const Api& api, int ordinal, int attribute);
/// The GPU's model and size. The vendors number the attribute for the size differently.
std::string description_of(const Api& api, int ordinal, int multiprocessor_count_attribute);

}  // namespace variate::runtime::stream_gpu
