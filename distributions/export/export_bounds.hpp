#pragma once

#include "variate/distributions/model/distribution.hpp"
#include "variate/runtime/inspect/export/manifest.hpp"

namespace variate::sampling {

/// What the caller of an export may give for a parameter that is a number: its range, cut to where
/// the dtype holds the counts. The distribution has passed its checks.
runtime::NumberRange export_bounds(const Distribution& distribution, std::size_t param,
                                   DType dtype);

}  // namespace variate::sampling
