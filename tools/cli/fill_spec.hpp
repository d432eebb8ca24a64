#pragma once

#include "tools/cli/arguments.hpp"
#include "variate/distributions/export/export_fill.hpp"

namespace variate::cli {

/// The fill that the arguments ask for, for a command that opens no device.
FillSpec fill_spec(const Arguments& arguments);

}  // namespace variate::cli
