#pragma once

#include <mutex>
#include <vector>

#include "variate/distributions/params/param.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate::sampling {

/// The device buffers that have been made from one Array.
struct ConvertedArrays {
  struct Entry {
    Conversion conversion;
    AnyBuffer buffer;
  };

  /// Recursive, since a signal handler may use the array while it is being converted.
  std::recursive_mutex mutex;
  std::vector<Entry> entries;
};

/// The converted array on that device. It is uploaded on first use, and lives as long as the array.
AnyBuffer converted_array(const Array& array, Conversion conversion, const Device& device);

}  // namespace variate::sampling
