#pragma once

#include <mutex>
#include <vector>

#include "variate/distributions/params/param.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate::sampling {

/// The device buffers that have been made from one Array.
struct ConvertedArrays {
  struct Entry {
    /// Empty for the array's own memory.
    std::optional<Conversion> conversion;
    AnyBuffer buffer;
  };

  /// Recursive, since a signal handler may use the array while it is being converted.
  std::recursive_mutex mutex;
  std::vector<Entry> entries;
  /// See `covariance_factor`.
  std::optional<Array> factor;
};

/// The converted array on that device. It is uploaded on first use, and lives as long as the array.
/// With no conversion, the device must be the CPU, which then reads the array in place.
AnyBuffer converted_array(const Array& array, std::optional<Conversion> conversion,
                          const Device& device);

}  // namespace variate::sampling
