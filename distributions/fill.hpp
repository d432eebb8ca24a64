#pragma once

#include "variate/distributions/distribution.hpp"
#include "variate/distributions/engines/engine.hpp"
#include "variate/distributions/fill/tuning.hpp"
#include "variate/runtime/device.hpp"

namespace variate {

struct FillOptions {
  /// The index of the output's first element in the whole array.
  u64 first = 0;
  const Engine* engine = &default_engine();
  Math math = Math::exact;
  Tuning tuning = {};
};

/// Fills `out`, on its device and in its dtype. The kernel is compiled on first use and kept; a new
/// key, size, `first` or parameter compiles nothing. Bad input throws an InputError before anything
/// is written.
void fill(const AnyBuffer& out, const Distribution& distribution, Key key,
          const FillOptions& options = {});

/// The kernel that `fill` runs on that kind of device, for `emit` or `Device::prepare`.
Kernel fill_kernel(const Distribution& distribution, DType dtype, DeviceKind device,
                   const FillOptions& options = {});

/// The tuning that `fill` uses there, with every default filled in.
Tuning fill_tuning(const Distribution& distribution, DType dtype, DeviceKind device,
                   const FillOptions& options = {});

}  // namespace variate
