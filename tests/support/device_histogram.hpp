#pragma once

#include <vector>

#include "variate/runtime/core/device.hpp"

namespace variate::test {

/// Counts f32s or 32-bit integers where they lie. Bin k holds the values above edge k - 1, up to
/// edge k. There are at most 255 edges, each a value of the dtype.
class DeviceHistogram {
 public:
  DeviceHistogram(Device device, DType dtype, const std::vector<double>& edges);

  /// Fewer than 2^32 values at a time.
  void add(const AnyBuffer& values);

  const std::vector<double>& counts() const { return counts_; }
  /// A NaN counts as beyond one of the infinities.
  double least() const;
  double greatest() const;

 private:
  Device device_;
  DType dtype_;
  Kernel kernel_;
  Buffer<u32> edges_;
  std::vector<double> counts_;
  u32 least_ = ~0U;
  u32 greatest_ = 0;
};

}  // namespace variate::test
