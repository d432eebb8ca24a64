#pragma once

#include <span>
#include <string>

#include "variate/distributions/distribution.hpp"

namespace variate::cli {

/// A distribution's name, and then words like NAME=VALUE, NAME=V1,V2 or NAME=@FILE.
Distribution parse_distribution(std::span<const std::string> words);

}  // namespace variate::cli
