#pragma once

namespace variate::codegen {

/// The operations on one float type that a device does not round as IEEE 754 says.
struct Inexact {
  bool fma = false;
  bool divide = false;
  bool sqrt = false;
  bool from_integer = false;

  bool operator==(const Inexact&) const = default;
};

/// What a shader compiler gets wrong. In fast math, only `saturation` is worked around.
struct FloatFaults {
  Inexact f32 = {};
  Inexact f64 = {};
  /// An inexact f32 fma may be done in f64, which takes a tenth of the code.
  bool has_f64 = false;
  /// It assumes that there is no NaN, or ignores the sign of zero. Comparisons, min, max, neg, abs,
  /// floor and round then look at the bits.
  bool special_values = false;
  /// Its conversions to integers are undefined out of range. What is left converts only to 32 and
  /// 64 bits, and its result is used only in range.
  bool saturation = false;

  bool operator==(const FloatFaults&) const = default;
};

}  // namespace variate::codegen
