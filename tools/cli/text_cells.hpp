#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "variate/ir/type.hpp"

namespace variate::cli {

/// The separator of a file with one column. A space stands for any run of blanks.
inline constexpr char no_separator = '\0';

struct TextRow {
  /// From 1.
  u64 line;
  std::string_view text;
  std::vector<std::string> cells = {};

  /// Empty beyond the last.
  std::string_view cell(std::size_t k) const { return k < cells.size() ? cells[k].c_str() : ""; }
  /// The count of cells, less the empty ones at the end.
  std::size_t width() const;
  /// Throws an InputError that names the line and shows `part` of it.
  [[noreturn]] void refuse(std::string_view part, std::string_view problem) const;
};

/// The lines, less comments and the empty ones at the end, and not yet cut into cells.
std::vector<TextRow> lines_of(std::string_view text);
std::vector<std::string> cells_of(std::string_view line, char separator);
/// Cuts each line into cells, and joins those that a quoted cell runs through.
void cut_into_cells(std::vector<TextRow>& lines, char separator);

}  // namespace variate::cli
