#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "variate/ir/core/type.hpp"

namespace variate::cli {

struct NpyHeader {
  /// NumPy's name for the dtype, as in "<f8".
  std::string descr;
  bool is_fortran_order = false;
  std::vector<u64> shape;
};

/// Reads the Python dictionary at the head of a .npy file, or throws an InputError.
NpyHeader parse_npy_header(std::string_view text);

}  // namespace variate::cli
