#pragma once

#include <string>

#include "variate/distributions/model/description.hpp"

namespace variate::sampling {

/// Completes "must be ...", for a number, a list or a matrix.
std::string requirement_of(const ParamInfo& info);

}  // namespace variate::sampling
