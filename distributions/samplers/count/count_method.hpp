#pragma once

#include "variate/distributions/params/param.hpp"

namespace variate {

/// How a Poisson, a binomial or a hypergeometric is sampled. The two give different values.
enum class CountMethod : u8 { direct, table };

namespace sampling {

inline constexpr std::array<std::string_view, 2> count_methods = {"direct", "table"};

/// Throws an InputError for `method=table`, which only a fill can resolve.
void require_direct(const Param& method);

}  // namespace sampling
}  // namespace variate
