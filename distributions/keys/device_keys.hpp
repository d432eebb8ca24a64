#pragma once

#include "variate/distributions/keys/key.hpp"
#include "variate/runtime/core/device.hpp"
#include "variate/runtime/core/tensor.hpp"

namespace variate {

/// Keys that live on a device: one, or one for each row of an output. A fill reads them when it
/// runs, so a recorded fill and `advance` give fresh values on each replay. Copies share them.
class DeviceKeys {
 public:
  DeviceKeys(const Device& device, Key key);
  DeviceKeys(const Device& device, std::span<const Key> keys);
  /// Over a contiguous tensor of u64 or i64, whose last axis is a seed and a stream.
  explicit DeviceKeys(const AnyTensor& words);

  /// Without that last axis.
  const Shape& shape() const { return shape_; }
  const AnyBuffer& words() const { return words_; }

  /// Moves each key on by that many streams, as a Generator does: on the device, after the fills
  /// so far.
  void advance(u64 streams = 1) const;
  /// Waits for the device.
  std::vector<Key> read() const;

 private:
  Shape shape_;
  AnyBuffer words_;
};

namespace sampling {

/// The words as a kernel's buffer of u64 takes them.
runtime::Argument keys_argument(const DeviceKeys& keys);

}  // namespace sampling
}  // namespace variate
