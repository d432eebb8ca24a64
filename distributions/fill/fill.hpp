#pragma once

#include "variate/distributions/fill/plan/options.hpp"
#include "variate/distributions/keys/device_keys.hpp"
#include "variate/distributions/model/distribution.hpp"

namespace variate {

namespace sampling {
struct Plan;
class ReservedScratch;
}  // namespace sampling

/// Fills `out`, on its device and in its dtype. Arrays and tensors among the parameters broadcast
/// to it, or to the whole array of a shard.
///
/// The kernel is compiled on first use and kept; a new key or parameter compiles
/// nothing, and a new size or `first` seldom does. Bad input throws an InputError before anything
/// is written. What is in a tensor is seen only by the kernel, which answers a bad parameter with a
/// marker: NaN, the least signed integer, the greatest unsigned one, or false. Unless that is NaN
/// or there is a status, the device's first call after the kernel has run throws an InputError.
void fill(const AnyTensor& out, const Distribution& distribution, Key key,
          const FillOptions& options = {});
/// Fills with keys that are on the device. With a key for each row, the rows are filled as if each
/// were an output of its own.
void fill(const AnyTensor& out, const Distribution& distribution, const DeviceKeys& keys,
          const FillOptions& options = {});

/// Waits for the fills so far. If any set a bit of `status`, clears it and throws an InputError
/// that names the parameter and its range.
void check_status(const Buffer<u32>& status, const Distribution& distribution);

/// A fill that is checked and compiled, and whose tables and scratch memory are on the device. Its
/// launches neither compile nor allocate, so a CUDA graph can capture them. A graph takes the
/// scratch memory with it, and a launch after that, or on another stream, allocates its own.
class PreparedFill {
 public:
  PreparedFill(const AnyTensor& out, const Distribution& distribution,
               const FillOptions& options = {});
  PreparedFill(const AnyTensor& out, const Distribution& distribution, const DeviceKeys& keys,
               const FillOptions& options = {});

  /// Runs the fill. `out` must have the device, dtype, shape and strides that were prepared for,
  /// and the keys must be of the same kind and shape.
  void launch(const AnyTensor& out, Key key) const;
  void launch(const AnyTensor& out, const DeviceKeys& keys) const;

  /// The kernel that samples.
  const Kernel& kernel() const;
  Tuning tuning() const;

  /// Internal: whether `launch` takes that output.
  bool matches(const AnyTensor& out) const;

 private:
  /// The one launch of a flat fill, of whose arguments only the output and the key change.
  struct FlatLaunch {
    u64 invocations;
    /// That of the output, on which other arguments depend.
    u32 misalignment;
    std::vector<runtime::Argument> arguments;
  };

  bool try_flat_launch(const AnyTensor& out, Key key) const;
  PreparedFill(const AnyTensor& out, const Distribution& distribution, const DeviceKeys* keys,
               const FillOptions& options);
  void check_match(const AnyTensor& out, const DeviceKeys* keys) const;
  void run(const AnyTensor& out, Key key, const DeviceKeys* keys) const;

  Distribution distribution_;
  FillOptions options_;
  Device device_;
  DType dtype_;
  Shape shape_;
  Strides strides_;
  std::optional<Shape> keys_shape_;
  std::shared_ptr<const sampling::Plan> plan_;
  /// Null for a plan that needs none.
  std::shared_ptr<sampling::ReservedScratch> scratch_;
  std::optional<FlatLaunch> flat_;
};

/// Throws the InputError that such a fill would, without running it, for a caller that fills an
/// array in parts. It cannot tell whether mtgp32 can reach `first`, which depends on earlier fills.
/// `key_shape` is the shape of the DeviceKeys, if each row has its own.
void check_fill(const Distribution& distribution, DType dtype, const Shape& shape, Key key,
                const FillOptions& options = {}, const Shape& key_shape = {});

/// The general kernel of a fill on that kind of device, for `emit`. Where the parameters have axes,
/// it is the one for a contiguous output of their own shape. `fill` may run a form of it that suits
/// the device better, so use a PreparedFill to compile ahead.
Kernel fill_kernel(const Distribution& distribution, DType dtype, DeviceKind device,
                   const FillOptions& options = {});

/// The complete tuning that `fill` uses on that kind of device, unless the autotuner has found one.
Tuning fill_tuning(const Distribution& distribution, DType dtype, DeviceKind device,
                   const FillOptions& options = {});

}  // namespace variate
