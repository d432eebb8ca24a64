#pragma once

#include <string_view>

#include "tools/cli/input/input_file.hpp"
#include "variate/distributions/params/array.hpp"

namespace variate::cli {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Reads what follows the magic string, in the versions 1 to 3 that numpy.lib.format describes.
/// `sample` stores both bf16 and u16 as "<u2", so for that dtype `pick` names one of the two.
/// It names the format of an fp8 too, which is stored as "|V1".
Array read_npy(InputFile& file, std::string_view pick);

}  // namespace variate::cli
