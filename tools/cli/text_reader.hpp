#pragma once

#include <string_view>

#include "variate/distributions/array.hpp"

namespace variate::cli {

/// A row or a column of numbers as one axis, or a table of them as two. Titles, a header, comments
/// and empty rows are passed over. Throws an InputError that names the line, for all that is not a
/// number and for all that could be read in two ways.
Array parse_text_array(std::string_view text);

}  // namespace variate::cli
