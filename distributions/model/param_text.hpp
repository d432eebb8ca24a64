#pragma once

#include "variate/distributions/model/distribution.hpp"

namespace variate::sampling {

/// Prints an integer of up to 64 bits with all its digits, and anything else as the nearest double.
std::string exact_text(Number number);

/// Prints a choice by its name, or by all names if it is left to the default.
std::string param_text(const ParamInfo& info, const Param& param);

/// The words that follow "must be" in a message, for a number, a list or a matrix.
std::string requirement_of(const ParamInfo& info);

/// Starts a message about one set of parameters, as in "at [1, 2], ". Empty if there is no axis.
std::string at_text(const Shape& shape, u64 place);

/// As in "normal(loc=0, scale=1)".
std::string call_text(const Distribution& distribution);

}  // namespace variate::sampling
