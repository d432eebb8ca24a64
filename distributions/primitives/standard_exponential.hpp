#pragma once

#include "variate/ir/front/value.hpp"

namespace variate {

/// The inverse of the standard exponential CDF at (word | 1) / 2^width, with full relative
/// precision in both tails. It is at least 2^-width, and rises with the word to within its error.
Value<float> standard_exponential(Value<u32> word, SourceLine where = SourceLine::here());
Value<double> standard_exponential(Value<u64> word, SourceLine where = SourceLine::here());

/// A bound on `standard_exponential`, for a sampler of that dtype.
inline double exponential_reach(DType dtype) {
  return size_of(dtype) == 8 ? 44.4 : 22.2;
}

}  // namespace variate
