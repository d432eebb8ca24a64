#pragma once

#include <string>
#include <vector>

#include "variate/distributions/params/param.hpp"

namespace variate::cli {

/// A few lines of bars over a labelled axis. It leaves out the thousandth of the values at each
/// end, which would squeeze the rest. Empty if the values are not finite or all equal.
std::string histogram_text(std::vector<Number> values, std::string_view indent);

/// Five digits, or more where they are needed to show a difference of `spread`.
std::string rounded_text(Number number, Number spread);

}  // namespace variate::cli
