#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "variate/runtime/support/home_process.hpp"

/// What the back ends for CUDA and HIP share, which is all but loading and compiling.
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

/// HIP's is a pointer, which is passed the same way.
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

/// The calls that have the same types and meanings in cuda.h and in hip_runtime_api.h, declared
/// here so that building needs neither.
struct Api {
  std::string_view name;  ///< "CUDA".
  HomeProcess home;
  std::string (*describe)(Result);
  /// Keeps a failure that has been dealt with from reaching the host program's own checks.
  void (*forget_failure)() = [] {};

  /// Unless `result` is success, throws an Error that says that it cannot do `action`, and why.
  void check(Result result, std::string_view action) const;

  Result (*device_get_count)(int*);
  Result (*device_get)(int* device, int ordinal);
  Result (*device_get_name)(char*, int capacity, int device);
  Result (*device_get_attribute)(int*, int attribute, int device);

  Result (*pointer_get_attribute)(void*, int attribute, Address);
  Result (*memory_get_info)(std::size_t* free, std::size_t* total);
  Result (*memory_allocate)(Address*, std::size_t bytes);
  Result (*memory_free)(Address);
  Result (*host_allocate)(void**, std::size_t bytes, unsigned flags);
  Result (*host_get_address)(Address*, void* host, unsigned flags);
  Result (*copy_to_device)(Address to, const void* from, std::size_t bytes, StreamHandle);
  Result (*copy_to_host)(void* to, Address from, std::size_t bytes, StreamHandle);

  Result (*stream_create)(StreamHandle*, unsigned flags);
  Result (*stream_synchronize)(StreamHandle);
  Result (*stream_wait_event)(StreamHandle, EventHandle, unsigned flags);
  Result (*stream_is_capturing)(StreamHandle, int* status);
  Result (*exchange_capture_mode)(int*);

  Result (*event_create)(EventHandle*, unsigned flags);
  Result (*event_destroy)(EventHandle);
  Result (*event_record)(EventHandle, StreamHandle);
  Result (*event_elapsed_time)(float* milliseconds, EventHandle start, EventHandle end);

  Result (*module_load)(ModuleHandle*, const void* image);
  Result (*module_unload)(ModuleHandle);
  Result (*module_get_function)(FunctionHandle*, ModuleHandle, const char* name);
  Result (*launch)(FunctionHandle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   StreamHandle, void** arguments, void** extra);
};

/// The handle of the device with that number.
int device_at(const Api& api, int ordinal);
int device_attribute(const Api& api, int ordinal, int attribute);
std::string model_name(const Api& api, int ordinal);

}  // namespace variate::runtime::stream_gpu
