#pragma once

#include "variate/distributions/model/description.hpp"

namespace variate {

// What each dtype can hold.

/// The least positive value that samplers give in a float dtype.
Number least_positive(DType dtype);
/// The least usual magnitude that leaves samplers enough distinct values below it.
Number least_typical(DType dtype);
/// The greatest finite value of any dtype.
Number greatest(DType dtype);
/// The least value of a float dtype that is not below x.
Number ceiling_in(DType dtype, Number x);

/// Whether the dtype holds this whole number, and all that are nearer to 0.
bool holds_whole_number(DType dtype, Number x);

/// Refuses a float dtype that would round all of a fill's noise away, where a wider one would not.
/// Beside noise that shows, or in every dtype, a vanishing spread just acts as its limit.
class NoiseCheck {
 public:
  explicit NoiseCheck(DType dtype) : dtype_(dtype) {}

  /// Notes one set of parameters, and returns whether the dtype shows its noise.
  bool shows(const Spread& spread);
  /// Throws an InputError that names the wider dtype.
  void require_some() const;

 private:
  DType dtype_;
  bool has_shown_ = false;
  /// The first that a wider dtype would show.
  std::optional<Spread> lost_;
};

}  // namespace variate
