#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "variate/distributions/param.hpp"

namespace variate::cli {

struct TextLine {
  /// From 1.
  u64 number;
  std::string_view text;
};

/// The lines that hold more than separators, without their comments. Any line end will do.
std::vector<TextLine> lines_of(std::string_view text);

struct Cell {
  /// Without the blanks and the quotes around it.
  std::string_view text;
  bool is_quoted = false;
};

/// Cuts at each `separator` outside quotes, and drops empty cells at the end. A space stands for
/// any run of spaces and tabs.
std::vector<Cell> cells_of(std::string_view line, char separator);

/// The number in a cell, with a decimal point or a decimal comma.
std::optional<Number> number_in(std::string_view cell);

/// Whether a line starts with words, as a title or a header does, and not with a number, a mistyped
/// one or the mark of a missing one.
bool starts_with_words(std::string_view line);

}  // namespace variate::cli
