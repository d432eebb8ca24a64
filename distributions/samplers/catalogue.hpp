#pragma once

#include "variate/distributions/model/distribution.hpp"

namespace variate {

/// Every built-in distribution. Front ends take their names, parameters and help from here.
std::span<const Family* const> catalogue();

/// With its default parameters. Throws an InputError that suggests the nearest name.
Distribution find_distribution(std::string_view name);

}  // namespace variate
