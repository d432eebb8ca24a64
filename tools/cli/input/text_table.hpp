#pragma once

#include <optional>
#include <regex>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/input/array_file.hpp"

namespace variate::cli {

struct TextRow {
  u64 line = 0;
  std::string_view text = {};
  /// Trailing empty cells are left out.
  std::vector<std::string> cells = {};

  std::size_t size() const { return cells.size(); }
  std::string cell(std::size_t k) const { return k < size() ? cells[k] : ""; }
  [[noreturn]] void refuse(std::string_view problem) const;
};

struct TextTable {
  /// A space stands for any run of blanks, and 0 for a single column.
  char separator;
  std::size_t width = 0;
  std::vector<u64> title_lines = {};
  /// Its line is 0 if there is no header. The cell above row names is empty.
  TextRow header = {};
  std::vector<TextRow> rows = {};
};

// Text is read in two steps: `parse_table` finds the separator, the header and the rows, and
// `values_of` picks columns and converts them. Both refuse a file rather than guess.

/// `pick` is empty, or is a column's name or number, or a range such as 2-4.
TextTable parse_table(std::string_view text, const std::string& pick);
FileArray values_of(const TextTable& table, const std::string& pick, bool wants_vector);

bool matches(std::string_view text, const std::regex& pattern);
std::optional<Number> number_in(std::string cell);
/// Whether the cell is a name or a date, rather than a missing or malformed value such as NA, #REF!
/// or 5 kg.
bool is_label(std::string_view cell);

}  // namespace variate::cli
