#include "tools/cli/text_reader.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "tools/cli/exact_array.hpp"
#include "tools/cli/text_ambiguity.hpp"
#include "tools/cli/text_cells.hpp"
#include "tools/cli/text_headings.hpp"
#include "tools/cli/text_words.hpp"
#include "variate/ir/error.hpp"

namespace variate::cli {
namespace {

bool has(std::string_view text, std::string_view any_of) {
  return text.find_first_of(any_of) != std::string_view::npos;
}

/// As in 1,234 or -12,500.
bool may_be_thousands(std::string_view cell) {
  cell.remove_prefix(cell.find_first_of("+-") == 0 ? 1 : 0);
  const std::size_t comma = cell.find(',');
  return comma <= 3 && cell.size() == comma + 4 && cell.front() != '0' &&
         is_digits(cell.substr(0, comma)) && is_digits(cell.substr(comma + 1));
}

/// Whether some row has it, and it leaves no cell with blanks inside.
bool cuts_cleanly(Lines rows, char separator) {
  const auto has_it = [&](const TextLine& row) { return has(row.text, {&separator, 1}); };
  const auto is_clean = [&](const TextLine& row) {
    return std::ranges::none_of(cells_of(row.text, separator), [](const Cell& cell) {
      return !cell.is_quoted && has(cell.text, " \t");
    });
  };
  return std::ranges::any_of(rows, has_it) && std::ranges::all_of(rows, is_clean);
}

/// Whether rows such as 1,5 show that they are one number each.
bool is_column_of_decimals(Lines headings, Lines rows) {
  bool has_single = false;
  bool has_padding = false;
  for (const TextLine& row : rows) {
    const std::vector<Cell> cells = cells_of(row.text, ' ');
    const std::string_view text = cells.front().text;
    if (cells.size() > 1 || has(row.text, ".\"") || !number_in(text)) {
      return false;
    }
    has_single |= !has(text, ",");
    has_padding |= shows_decimal_comma(text);
  }
  const std::size_t names = count_names(headings, rows.front(), ',');
  return names != 2 && (has_padding || (names == 1 && has_single));
}

char find_separator(Lines headings, Lines rows) {
  if (std::ranges::any_of(rows, [](const TextLine& row) { return has(row.text, ";"); })) {
    return ';';
  }
  if (cuts_cleanly(rows, ',') && !is_column_of_decimals(headings, rows)) {
    return ',';
  }
  return cuts_cleanly(rows, '\t') ? '\t' : ' ';
}

/// Watches that points and commas inside numbers mean one thing throughout a file.
class DecimalMarks {
 public:
  void see(const TextLine& line, std::string_view cell) {
    if (has(cell, ".") && !point_) {
      point_ = {line.number, cell};
    }
    if (has(cell, ",")) {
      comma_ = comma_.value_or(TextLine{line.number, cell});
      is_comma_decimal_ |= !may_be_thousands(cell);
    }
  }

  void check(char separator) const {
    if (comma_ && point_) {
      refuse_line(*comma_,
                  fmt::format("{} has a comma, but {} on line {} has a point; use one decimal "
                              "mark, and none for thousands",
                              shown(comma_->text), shown(point_->text), point_->number));
    }
    // Spreadsheets write semicolons exactly where the comma is the decimal mark.
    if (comma_ && !is_comma_decimal_ && separator != ';') {
      refuse_line(*comma_,
                  fmt::format("the comma in {} marks either decimals or thousands; write a "
                              "point for decimals, and nothing for thousands",
                              shown(comma_->text)));
    }
  }

 private:
  std::optional<TextLine> point_;
  std::optional<TextLine> comma_;
  bool is_comma_decimal_ = false;
};

Number read_cell(const TextLine& row, std::span<const Cell> cells, std::size_t column,
                 char separator) {
  const std::string_view cell = cells[column].text;
  if (cell.empty()) {
    refuse_line(row, fmt::format("column {} is empty; give it a number", column + 1));
  }
  if (cell.starts_with('#')) {
    refuse_line(
        row, fmt::format("{} is not a number, and may be a spreadsheet's error; mend the cell, or "
                         "start a comment with '# '",
                         shown(cell)));
  }
  const std::optional<Number> number = number_in(cell);
  if (!number || std::isnan(*number)) {
    refuse_line(row,
                fmt::format("{} is not a number; write one as in 2, -0.5 or 1e-3, with no unit and "
                            "no mark for thousands, or start a line of words with '# '",
                            shown(cell)));
  }
  // As in 1 000 or 1,05. Between blanks, 05 is a month or an hour.
  const std::size_t least = separator == ',' ? 2 : 3;
  const bool is_padded =
      cell.front() == '0' && cell.size() >= least && is_digits(cell.substr(0, least));
  if (is_padded && column > 0 && !cells[column].is_quoted) {
    refuse_line(row, fmt::format("{} looks like the end of the number before it; write a point for "
                                 "decimals, nothing for thousands, and no leading zero",
                                 shown(cell)));
  }
  return *number;
}

}  // namespace

Array parse_text_array(std::string_view text) {
  const std::vector<TextLine> lines = lines_of(text);
  if (lines.empty()) {
    throw InputError("it holds no numbers; give it a row, a column or a table of them");
  }
  const auto first_row = std::ranges::find_if_not(lines, may_be_heading, &TextLine::text);
  const Lines headings(lines.begin(), first_row);
  const Lines rows(first_row, lines.end());
  if (rows.empty()) {
    refuse_line(lines.back(),
                fmt::format("{} starts with a word, as every line does; keep only the "
                            "numbers, with no labels before them",
                            shown(lines.back().text)));
  }

  const char separator = find_separator(headings, rows);
  const std::size_t margin = empty_cells_at_start(cells_of(rows.front().text, separator));
  if (margin > 0 && rows.size() == 1 && separator != '\t') {
    refuse_line(rows.front(), "column 1 is empty; give it a number");
  }
  std::size_t width = 0;
  std::vector<Number> numbers;
  DecimalMarks marks;
  const TextLine* uneven = nullptr;
  for (const TextLine& row : rows) {
    const std::vector<Cell> cells = cells_of(row.text, separator);
    if (empty_cells_at_start(cells) < margin) {
      refuse_line(rows.front(),
                  "column 1 is empty; give it a number, or leave out a column of labels");
    }
    for (std::size_t column = margin; column < cells.size(); ++column) {
      numbers.push_back(read_cell(row, cells, column, separator));
      marks.see(row, cells[column].text);
    }
    width = width == 0 ? numbers.size() : width;
    if (uneven == nullptr && cells.size() != margin + width) {
      uneven = &row;
    }
  }
  // First, since marks inside numbers also make rows uneven.
  check_one_reading(rows, separator, count_names(headings, rows.front(), separator));
  if (uneven != nullptr) {
    refuse_line(
        *uneven,
        fmt::format("its count of numbers is {}, and that of line {} is {}; make all rows "
                    "the same length",
                    cells_of(uneven->text, separator).size() - margin, rows.front().number, width));
  }
  marks.check(separator);
  check_headings(headings, rows, separator, margin, width);
  const bool is_table = rows.size() > 1 && width > 1;
  return exact_array(numbers, is_table ? Shape{rows.size(), width} : Shape{numbers.size()});
}

}  // namespace variate::cli
