#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

/// The part of cuda.h that is used, so that building needs no toolkit.
namespace variate::runtime::cuda {

enum class Result : int { success = 0, out_of_memory = 2 };

enum class Attribute : int {
  multiprocessor_count = 16,
  capability_major = 75,
  capability_minor = 76,
};

using DeviceHandle = int;
using Address = std::uint64_t;
using ContextHandle = struct OpaqueContext*;
using StreamHandle = struct OpaqueStream*;
using EventHandle = struct OpaqueEvent*;
using ModuleHandle = struct OpaqueModule*;
using FunctionHandle = struct OpaqueFunction*;

struct Driver {
  Result (*get_error_name)(Result, const char**);
  Result (*get_error_string)(Result, const char**);
  Result (*get_version)(int*);

  Result (*device_get_count)(int*);
  Result (*device_get)(DeviceHandle*, int ordinal);
  Result (*device_get_name)(char*, int capacity, DeviceHandle);
  Result (*device_get_attribute)(int*, Attribute, DeviceHandle);

  Result (*primary_context_retain)(ContextHandle*, DeviceHandle);
  Result (*context_push)(ContextHandle);
  Result (*context_pop)(ContextHandle*);

  Result (*memory_get_info)(std::size_t* free, std::size_t* total);
  Result (*memory_allocate)(Address*, std::size_t bytes);
  Result (*memory_free)(Address);
  Result (*copy_to_device)(Address to, const void* from, std::size_t bytes, StreamHandle);
  Result (*copy_to_host)(void* to, Address from, std::size_t bytes, StreamHandle);

  Result (*stream_create)(StreamHandle*, unsigned flags);
  Result (*stream_synchronize)(StreamHandle);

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

/// Loads and starts the driver on first use. Throws an Error that says what is missing.
const Driver& driver();

/// Unless `result` is success, throws an Error that says that CUDA cannot do `action`, and why.
void check(Result result, std::string_view action);

}  // namespace variate::runtime::cuda
