#pragma once

#include "variate/distributions/laws/fit_side.hpp"
#include "variate/distributions/params/array.hpp"

namespace variate::sampling {

/// The words of a TableFormat for a float dtype. Its values never fall as the word rises.
Array write_table(const Quantiles& quantiles, DType dtype);

}  // namespace variate::sampling
