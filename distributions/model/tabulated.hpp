#pragma once

#include "variate/distributions/model/distribution.hpp"

namespace variate::sampling {

/// The family of every Law. Its one parameter is the law, so all share their kernels.
const Family& tabulated_family();

}  // namespace variate::sampling
