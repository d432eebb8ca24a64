#pragma once

#include <string>

namespace variate::cli {

// What standard error can show.

bool is_terminal();
int terminal_columns();
/// Whether the locale promises more than ASCII.
bool has_unicode();
/// `text` in colour, on a terminal and unless NO_COLOR is set.
std::string accented(const std::string& text);

}  // namespace variate::cli
