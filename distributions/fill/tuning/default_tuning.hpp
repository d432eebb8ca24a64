#pragma once

#include "variate/distributions/fill/tuning/tuning.hpp"

namespace variate::sampling {

inline constexpr int max_values_per_thread = 1 << 16;

/// `asked`, with what fits it of `usual` in place of its zeros. Throws an InputError if it is
/// impossible.
Tuning complete_tuning(Tuning asked, Tuning usual);

}  // namespace variate::sampling
