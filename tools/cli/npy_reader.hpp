#pragma once

#include <string_view>

#include "tools/cli/input_file.hpp"
#include "variate/distributions/array.hpp"

namespace variate::cli {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Reads what follows the magic string, in the versions 1 to 3 that numpy.lib.format describes.
Array read_npy(InputFile& file);

}  // namespace variate::cli
