#pragma once

#include <span>
#include <string>

#include "variate/distributions/distribution.hpp"

namespace variate::cli {

/// A distribution's name, and then words like NAME=VALUE, NAME=V1,V2 or NAME=@FILE.
Distribution parse_distribution(std::span<const std::string> words);

/// As in "normal(loc=0, scale=1)".
std::string describe(const Distribution& distribution);

/// A number, a choice's name, or a stand-in for what has neither.
std::string param_text(const ParamInfo& info, const Param& param);

}  // namespace variate::cli
