#pragma once

#include "tools/cli/text_cells.hpp"

namespace variate::cli {

// A lone comma or space between digits may part two numbers, or mark the decimals or the thousands
// of one. These take rows whose cells are all numbers.

/// Whether some of those marks, taken as parts of numbers, would leave `count` in each row.
bool may_be_columns(Lines rows, char separator, std::size_t count);

/// Throws if the rows would be other numbers with all of those marks taken so, unless there are as
/// many `names` as cells.
void check_one_reading(Lines rows, char separator, std::size_t names);

/// As in 0,05: nobody writes the whole numbers 05 or -0.
bool shows_decimal_comma(std::string_view number);

}  // namespace variate::cli
