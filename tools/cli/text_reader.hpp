#pragma once

#include <string>
#include <string_view>

#include "tools/cli/array_file.hpp"

namespace variate::cli {

/// A row or a column of numbers as one axis, or a table of them as two. `pick` is empty, or is a
/// column's name or number, or a range such as 2-4. Throws an InputError that names the line, for
/// all that is not a number and for all that could be read in two ways.
FileArray parse_text_array(std::string_view text, const std::string& pick, bool wants_vector);

}  // namespace variate::cli
