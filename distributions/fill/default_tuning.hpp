#pragma once

#include "variate/distributions/fill/tuning.hpp"

namespace variate::sampling {

/// `asked`, with what fits it of `usual` in place of its zeros. Throws an InputError if it is
/// impossible.
Tuning complete_tuning(Tuning asked, Tuning usual);

}  // namespace variate::sampling
