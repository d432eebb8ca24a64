#pragma once

#include <optional>
#include <regex>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/array_file.hpp"

namespace variate::cli {

struct TextRow {
  u64 line = 0;
  std::string_view text = {};
  /// Less the empty ones at the end.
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
  /// On line 0 if there is none. Its first cell is empty over row names.
  TextRow header = {};
  std::vector<TextRow> rows = {};
};

/// `pick` is empty, or is a column's name or number, or a range such as 2-4.
TextTable parse_table(std::string_view text, const std::string& pick);
FileArray values_of(const TextTable& table, const std::string& pick, bool wants_vector);

bool matches(std::string_view text, const std::regex& pattern);
std::optional<Number> number_in(std::string cell);
/// A name or a date, and not what stands in a value's place, as NA, #REF! and 5 kg do.
bool is_label(std::string_view cell);

}  // namespace variate::cli
