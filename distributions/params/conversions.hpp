#pragma once

#include "variate/distributions/params/param.hpp"

namespace variate::runtime {
class HostFunction;
}

namespace variate::sampling {

/// The one definition of each conversion of a scalar. A kernel traces it, the host runs it, and an
/// export prints it.
AnyValue convert_value(AnyValue value, Conversion conversion);

/// `convert_value` for the host. It lives as long as the process.
const runtime::HostFunction& converter(DType from, Conversion conversion);

/// A number as the f64, i64 or u64 that holds it exactly, or else as the nearest f64.
struct HostScalar {
  explicit HostScalar(Number number);

  Number number() const;
  /// Compares the bits, so that a NaN can be a cache's key.
  auto operator<=>(const HostScalar&) const = default;

  DType dtype = DType::f64;
  u64 bits;
};

/// Runs `convert_value` on the host, and returns the result's bits.
u64 convert_number(Number number, Conversion conversion);

}  // namespace variate::sampling
