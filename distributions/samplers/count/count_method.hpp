#pragma once

#include "variate/ir/core/type.hpp"

namespace variate {

/// How a Poisson, a binomial or a hypergeometric is sampled. The two give different values.
enum class CountMethod : u8 { direct, table };

}  // namespace variate
