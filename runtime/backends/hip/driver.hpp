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

struct Driver final : stream_gpu::Api {
  Driver();
  std::string describe(Result result) const override;
  void forget_failure() const override { take_last_error(); }

  const char* (*get_error_name)(Result) = library["hipGetErrorName"];
  const char* (*get_error_string)(Result) = library["hipGetErrorString"];
  Result (*take_last_error)() = library["hipGetLastError"];

  Result (*get_device)(int* ordinal) = library["hipGetDevice"];
  Result (*set_device)(int ordinal) = library["hipSetDevice"];
  Result (*get_device_properties)(DeviceProperties*,
                                  int ordinal) = library["hipGetDevicePropertiesR0600"];
  Result (*get_address_range)(stream_gpu::Address* start, std::size_t* bytes,
                              stream_gpu::Address) = library["hipMemGetAddressRange"];
};

/// Loads and starts HIP's runtime on first use. Throws an Error that says what is missing.
const Driver& driver();

}  // namespace variate::runtime::hip
