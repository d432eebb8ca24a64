#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/text_cells.hpp"

namespace variate::cli {

struct TextTable {
  char separator;
  std::size_t column_count = 0;
  std::vector<TextRow> titles = {};
  /// Its first cell is empty over row names.
  std::optional<TextRow> header = {};
  /// At least one.
  std::vector<TextRow> rows = {};

  std::string name(std::size_t column) const {
    return std::string(header ? header->cell(column) : "");
  }
};

/// Finds the separator, the titles and the header, or throws an InputError that names a line.
/// `has_columns` is the user's word that lines such as 1,5 hold several numbers.
TextTable parse_table(std::string_view text, bool has_columns);

}  // namespace variate::cli
