#pragma once

#include <optional>

#include "variate/distributions/params/array.hpp"

namespace variate {

/// The type that samplers compute in for an output of this dtype.
inline DType real_for(DType dtype) {
  return size_of(dtype) == 8 ? DType::f64 : DType::f32;
}

/// For a distribution's `check`. Throws an InputError that names a dtype that would do, unless
/// `dtype` can hold values that are usually of the magnitude `typical` and never beyond `extreme`.
void require_room(DType dtype, Number typical, Number extreme);

/// What a distribution's `spread()` returns: most values lie within about `width` of `centre`.
struct Spread {
  Number centre;
  Number width;
};

/// Internal: the least positive value that samplers give in a float dtype.
Number least_positive(DType dtype);
/// Internal: the least typical magnitude that leaves enough distinct values below it.
Number least_typical(DType dtype);
/// Internal: the greatest finite value of any dtype.
Number greatest(DType dtype);
/// Internal: the least value of a float dtype that is not below x.
Number ceiling_in(DType dtype, Number x);
/// Internal: the least and the greatest of the consecutive integers that a dtype holds exactly.
Number least_whole(DType dtype);
/// Internal.
Number greatest_whole(DType dtype);

/// Internal: whether a float dtype would round away noise that f64 would keep.
bool loses_noise(DType dtype, const Spread& spread);

/// Internal: refuses a float dtype that would round away the noise of every set of parameters,
/// where a wider one would not. If any set keeps its noise, the others just give their limits.
class NoiseCheck {
 public:
  explicit NoiseCheck(DType dtype) : dtype_(dtype) {}

  /// Notes one set of parameters, and returns whether any set so far keeps its noise.
  bool shows(const Spread& spread);
  /// Unless one did, throws an InputError that names a wider dtype.
  void require_some() const;

 private:
  DType dtype_;
  bool has_shown_ = false;
  /// The first spread that only a wider dtype would keep.
  std::optional<Spread> lost_;
};

}  // namespace variate
