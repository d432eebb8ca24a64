#pragma once

#include "variate/distributions/distribution.hpp"
#include "variate/distributions/engines/engine.hpp"
#include "variate/distributions/fill/tuning.hpp"
#include "variate/runtime/device.hpp"

namespace variate {

class SobolDirections;

struct FillOptions {
  /// The index of the output's first element in the whole array.
  u64 first = 0;
  const Engine* engine = &default_engine();
  Math math = Math::exact;
  Tuning tuning = {};
  /// For a quasi-random engine, whose element i is dimension i % dimensions of point i /
  /// dimensions.
  u64 dimensions = 1;
  /// For a quasi-random engine: others than Joe and Kuo's.
  const SobolDirections* directions = nullptr;
};

/// Fills `out`, on its device and in its dtype. The kernel is compiled on first use and kept; a new
/// key, size, `first` or parameter compiles nothing. Bad input throws an InputError before anything
/// is written.
void fill(const AnyBuffer& out, const Distribution& distribution, Key key,
          const FillOptions& options = {});

/// Throws the InputError that such a fill would, for a caller that makes an array in parts.
void check_fill(const Distribution& distribution, DType dtype, u64 size, Key key,
                const FillOptions& options = {});

/// The kernel that `fill` runs on that kind of device, for `emit` or `Device::prepare`.
Kernel fill_kernel(const Distribution& distribution, DType dtype, DeviceKind device,
                   const FillOptions& options = {});

/// The tuning that `fill` uses there, with every default filled in.
Tuning fill_tuning(const Distribution& distribution, DType dtype, DeviceKind device,
                   const FillOptions& options = {});

}  // namespace variate
