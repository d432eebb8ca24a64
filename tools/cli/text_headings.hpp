#pragma once

#include "tools/cli/text_cells.hpp"

namespace variate::cli {

/// How many columns the last heading would name, were it a header over `row`; 0 if there is none.
/// `Price, EUR` is one name unless the row too has a blank after a comma.
std::size_t count_names(Lines headings, const TextLine& row, char separator);

/// Throws if a line that is passed over may be a row, or shows that the rows hold more or less than
/// their `width` numbers, which follow `margin` empty cells.
void check_headings(Lines headings, Lines rows, char separator, std::size_t margin,
                    std::size_t width);

}  // namespace variate::cli
