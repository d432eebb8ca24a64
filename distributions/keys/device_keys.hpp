#pragma once

#include "variate/distributions/keys/key.hpp"
#include "variate/runtime/core/device.hpp"
#include "variate/runtime/core/tensor.hpp"

namespace variate {

/// Keys in a device's memory: one, or one for each row of an output. A fill reads them when it
/// runs, so a recorded fill and `advance` give fresh values on each replay. Copies share them.
class DeviceKeys {
 public:
  DeviceKeys(const Device& device, Key key);
  DeviceKeys(const Device& device, std::span<const Key> keys);
  /// Shares a contiguous tensor of u64 or i64, whose last axis holds a seed and a stream.
  explicit DeviceKeys(const AnyTensor& words);

  /// The shape of the keys, without that last axis.
  const Shape& shape() const { return shape_; }
  const AnyBuffer& words() const { return words_; }

  /// Adds `streams` to each key's stream, as a Generator does. It runs on the device, after the
  /// fills so far.
  void advance(u64 streams = 1) const;
  /// Sets each key of `folded` to `fold_in` of one of these and a position, on the device. The
  /// positions are contiguous integers of 32 or 64 bits, which are read as unsigned. They have the
  /// shape of `folded`, which starts with that of these keys.
  void fold_in(const AnyTensor& positions, const DeviceKeys& folded) const;
  /// Waits for the device, and copies the keys to the host.
  std::vector<Key> read() const;

 private:
  Shape shape_;
  AnyBuffer words_;
};

class MapInput;

/// Internal: the inputs of an Elementwise that one key on the device stands for.
void append_inputs(std::vector<MapInput>& all, const DeviceKeys& keys);

namespace sampling {

/// The keys as an argument for a buffer of u64, even if their tensor is of i64.
runtime::Argument keys_argument(const DeviceKeys& keys);

}  // namespace sampling
}  // namespace variate
