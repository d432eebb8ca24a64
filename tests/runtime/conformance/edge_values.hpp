#pragma once

#include <vector>

#include "variate/ir/core/type.hpp"

namespace variate::test {

/// The bits of the values at which some operation or conversion changes its behaviour.
const std::vector<u64>& edge_values(DType dtype);

}  // namespace variate::test
