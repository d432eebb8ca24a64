#pragma once

#include "variate/distributions/laws/law.hpp"

namespace variate::sampling {

// In both, `shape` is half the numerator's degrees of freedom, and `mean` half the noncentrality.

/// Internal.
Law noncentral_chisquare_law(double shape, double mean);
/// Internal.
Law noncentral_f_law(double shape, double lower_shape, double mean);

}  // namespace variate::sampling
