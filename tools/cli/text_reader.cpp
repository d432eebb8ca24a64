#include "tools/cli/text_reader.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "tools/cli/exact_array.hpp"
#include "tools/cli/text_columns.hpp"
#include "tools/cli/text_words.hpp"
#include "variate/ir/suggest.hpp"

namespace variate::cli {
namespace {

Number read_cell(const TextTable& table, const TextRow& row, std::size_t column) {
  const std::string_view cell = row.cell(column);
  const std::optional<Number> number = number_in(cell);
  if (!number) {
    std::string problem =
        cell.empty()
            ? fmt::format("column {} is empty; give it a number or remove the line", column + 1)
            : "is not a number; write one as in 2, -0.5 or 1e-3, with no unit and no mark for "
              "thousands";
    if (table.header && &row == table.rows.data() && std::ranges::none_of(row.cells, is_number)) {
      problem += fmt::format(", or put '# ' before line {} if it is a title", table.header->line);
    }
    row.refuse(cell, problem + (row.width() > 1 ? ", or " + offer_of_columns(table) : ""));
  }
  // As in 1,05,2 and 1 000 2.
  if (column > 0 && cell.size() > 1 && cell[0] == '0' && !has(row.text, "\"") &&
      may_be_one_number(fmt::format("{}{}{}", row.cell(column - 1), table.separator, cell))) {
    row.refuse(cell,
               "looks like the end of the number before it; write a point for decimals, nothing "
               "for thousands, and no leading zero");
  }
  return *number;
}

/// Points and commas must mean one thing throughout the numbers that are read.
void check_marks(const TextTable& table, const Columns& columns) {
  // Spreadsheets write semicolons where a comma marks decimals, and there a point marks thousands.
  const char doubtful = table.separator == ';' ? '.' : ',';
  const TextRow* first_row = nullptr;
  std::string_view first;
  bool is_decimal = false;
  for (const TextRow& row : table.rows) {
    for (const std::size_t column : columns) {
      if (const std::string_view cell = row.cell(column); has(cell, ".,")) {
        first = first_row == nullptr ? cell : first;
        first_row = first_row == nullptr ? &row : first_row;
        if (has(cell, ".") != has(first, ".")) {
          row.refuse(cell, fmt::format("has another mark than {} on line {}; use one for decimals, "
                                       "and none for thousands",
                                       in_quotes(first), first_row->line));
        }
        is_decimal = is_decimal || !may_be_one_number(fmt::format("{}{}000", cell, doubtful)) ||
                     !has(cell, {&doubtful, 1});
      }
    }
  }
  if (first_row != nullptr && !is_decimal) {
    first_row->refuse(first,
                      "has a mark for either decimals or thousands; add a 0 after decimals, and "
                      "write nothing for thousands");
  }
}

/// A header that may be a row, and rows that may be something else.
void check_ends(const TextTable& table, const Columns& columns) {
  const auto is_name = [&](std::size_t k) {
    return is_label(table.name(k)) || table.name(k) == "0";
  };
  const std::vector<std::string> words = cells_of(table.name(0), ' ');
  // As in "about 5".
  const bool is_hedged = words.size() == 2 && is_number(words[1]) && table.header->width() == 1;
  if (table.header && (is_hedged || std::ranges::none_of(columns, is_name))) {
    table.header->refuse(table.header->text,
                         "is either a header or a row gone wrong; mend it, or put '# ' before it");
  }
  const TextRow& last = table.rows.back();
  if (table.rows.size() > 2 && std::ranges::any_of(last.cells, is_total)) {
    last.refuse(last.text,
                "may sum the rows above it; put '# ' before it, or give it another name");
  }
  // As in 2,1;1,2, where a semicolon stands only between rows.
  const bool may_be_matrix = table.separator == ';' && table.column_count == 2 &&
                             (table.rows.size() == 1 ? !table.header : last.cells.size() == 1);
  if (may_be_matrix && has(table.rows[0].cell(0), ",") && has(last.cells.back(), ",")) {
    last.refuse(
        last.text,
        "is either a matrix or has decimal commas; write 2, 1 for a row, or 2.1 for a number");
  }
}

}  // namespace

FileArray parse_text_array(std::string_view text, const std::string& pick, bool wants_vector) {
  const TextTable table = parse_table(text, range_in(pick).second > 1);
  const Columns columns = pick.empty() ? value_columns(table) : picked_columns(table, pick);
  std::vector<Number> numbers;
  for (const TextRow& row : table.rows) {
    for (const std::size_t column : columns) {
      numbers.push_back(read_cell(table, row, column));
    }
  }
  check_ends(table, columns);
  check_marks(table, columns);
  const bool is_table = table.rows.size() > 1 && columns.size() > 1;
  if (is_table && wants_vector && pick.empty()) {
    check_batch(table, columns);
  }
  TextPlace place{.header_line = table.header ? table.header->line : 0,
                  .first_line = table.rows.front().line,
                  .last_line = table.rows.back().line};
  for (const TextRow& title : table.titles) {
    place.title_lines.push_back(title.line);
  }
  for (const std::size_t column : columns) {
    place.columns.push_back({column + 1, table.name(column)});
  }
  const Shape shape = is_table ? Shape{table.rows.size(), columns.size()} : Shape{numbers.size()};
  return {exact_array(numbers, shape), place};
}

}  // namespace variate::cli
