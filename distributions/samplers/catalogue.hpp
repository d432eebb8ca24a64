#pragma once

#include "variate/distributions/model/distribution.hpp"

namespace variate {

/// Every built-in distribution. Front ends take their names, parameters and help from here.
std::span<const Family* const> catalogue();

/// Finds a built-in by name, with its default parameters. For an unknown name, it throws an
/// InputError that suggests the nearest.
Distribution find_distribution(std::string_view name);

}  // namespace variate
