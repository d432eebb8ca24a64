#pragma once

#include "variate/ir/front/value.hpp"

namespace variate {

/// The inverse of the standard normal CDF at (word | 1) / 2^width. It is never 0, and the
/// complement of a word gives exactly the negative. It rises with the word: in f32 without
/// exception, in f64 to within its error. It reaches 6.23 in f32 and 9.08 in f64. docs/math.md has
/// the errors.
Value<float> standard_normal(Value<u32> word, SourceLine where = SourceLine::here());
Value<double> standard_normal(Value<u64> word, SourceLine where = SourceLine::here());

/// A bound on the magnitude of `standard_normal`, for a sampler of that dtype.
inline double normal_reach(DType dtype) {
  return size_of(dtype) == 8 ? 9.1 : 6.25;
}

}  // namespace variate
