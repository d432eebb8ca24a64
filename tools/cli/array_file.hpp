#pragma once

#include <string>

#include "variate/distributions/array.hpp"

namespace variate::cli {

/// The numbers in a .npy file or a text file, told apart by their first bytes. It reads forward
/// only, so a pipe will do. Throws an InputError that starts with the path.
Array read_array(const std::string& path);

}  // namespace variate::cli
