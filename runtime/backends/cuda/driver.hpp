#pragma once

#include "variate/runtime/backends/stream_gpu/api.hpp"

/// The part of cuda.h that is used, so that building needs no toolkit.
namespace variate::runtime::cuda {

using stream_gpu::Result;
using ContextHandle = struct OpaqueContext*;

inline constexpr int multiprocessor_count_attribute = 16;
inline constexpr int capability_major_attribute = 75;
inline constexpr int capability_minor_attribute = 76;
inline constexpr int range_start_attribute = 11;
inline constexpr int range_size_attribute = 12;

struct Driver final : stream_gpu::Api {
  Driver();
  std::string describe(Result result) const override;

  Result (*get_error_name)(Result, const char**) = library["cuGetErrorName"];
  Result (*get_error_string)(Result, const char**) = library["cuGetErrorString"];
  Result (*get_version)(int*) = library["cuDriverGetVersion"];

  Result (*primary_context_retain)(ContextHandle*,
                                   int device) = library["cuDevicePrimaryCtxRetain"];
  Result (*primary_context_release)(int device) = library["cuDevicePrimaryCtxRelease_v2"];
  Result (*primary_context_state)(int device, unsigned* flags,
                                  int* is_active) = library["cuDevicePrimaryCtxGetState"];
  Result (*context_get_current)(ContextHandle*) = library["cuCtxGetCurrent"];
  Result (*context_get_device)(int* device) = library["cuCtxGetDevice"];
  Result (*context_get_id)(ContextHandle, unsigned long long*) = library["cuCtxGetId"];
  Result (*context_push)(ContextHandle) = library["cuCtxPushCurrent_v2"];
  Result (*context_pop)(ContextHandle*) = library["cuCtxPopCurrent_v2"];
};

/// Loads and starts the driver on first use. Throws an Error that says what is missing.
const Driver& driver();

}  // namespace variate::runtime::cuda
