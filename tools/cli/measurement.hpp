#pragma once

#include "tools/cli/request.hpp"

namespace variate::cli {

/// What `variate bench` found.
struct Measurement {
  Request request;
  DeviceInfo device;
  Tuning tuning;
  /// Medians, for one fill.
  double seconds;
  double plain_seconds;

  double values_per_second() const { return static_cast<double>(request.count) / seconds; }
  double bytes_per_second() const { return static_cast<double>(request.size_bytes()) / seconds; }
  double plain_bytes_per_second() const { return bytes_per_second() / ratio_to_plain(); }
  double ratio_to_plain() const { return plain_seconds / seconds; }
};

}  // namespace variate::cli
