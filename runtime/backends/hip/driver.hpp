#pragma once

#include <array>

#include "variate/runtime/backends/stream_gpu/api.hpp"

/// The part of hip_runtime_api.h that is used, so that building needs no ROCm.
namespace variate::runtime::hip {

using stream_gpu::Result;

inline constexpr int multiprocessor_count_attribute = 63;

/// hipDeviceProp_tR0600. Only the architecture has no call of its own.
struct alignas(8) DeviceProperties {
  std::array<char, 1160> before;
  std::array<char, 256> architecture;  ///< "gfx90a:sramecc+:xnack-".
  std::array<char, 56> after;
};

struct Driver : stream_gpu::Api {
  const char* (*get_error_name)(Result);
  const char* (*get_error_string)(Result);
  Result (*take_last_error)();

  Result (*get_device)(int* ordinal);
  Result (*set_device)(int ordinal);
  Result (*get_device_properties)(DeviceProperties*, int ordinal);
  Result (*get_address_range)(stream_gpu::Address* start, std::size_t* bytes, stream_gpu::Address);
};

/// Loads and starts HIP's runtime on first use. Throws an Error that says what is missing.
const Driver& driver();

}  // namespace variate::runtime::hip
