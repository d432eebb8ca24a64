#include "tools/cli/text_reader.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "tools/cli/exact_array.hpp"
#include "tools/cli/text_cells.hpp"
#include "variate/ir/error.hpp"
#include "variate/ir/suggest.hpp"

namespace variate::cli {
namespace {

using Lines = std::span<const TextLine>;

[[noreturn]] void fail(const TextLine& line, std::string_view problem) {
  throw InputError(fmt::format("line {}: {}", line.number, problem));
}

std::string shown(std::string_view text) {
  constexpr std::size_t most = 40;
  return in_quotes(text.substr(0, most)) + (text.size() > most ? "..." : "");
}

bool has(std::string_view text, std::string_view any_of) {
  return text.find_first_of(any_of) != std::string_view::npos;
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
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

/// Rows such as 1,5 are either two whole numbers or one with a decimal comma.
bool is_column_of_decimals(Lines headings, Lines rows) {
  const TextLine* first_pair = nullptr;
  bool has_single = false;
  bool has_padding = false;
  for (const TextLine& row : rows) {
    const std::vector<Cell> cells = cells_of(row.text, ' ');
    const std::string_view text = cells.front().text;
    if (cells.size() > 1 || has(row.text, ".\"") || text.ends_with(',') || !number_in(text)) {
      return false;
    }
    const std::size_t comma = text.find(',');
    if (comma == std::string_view::npos) {
      has_single = true;
      continue;
    }
    first_pair = first_pair != nullptr ? first_pair : &row;
    // Nobody writes the whole numbers 05 or -0.
    has_padding |= text.starts_with("-0,") || (text[comma + 1] == '0' && comma + 2 < text.size());
  }
  const std::size_t names = headings.empty() ? 0 : cells_of(headings.back().text, ',').size();
  if (first_pair == nullptr || names == 2) {
    return false;
  }
  if (has_padding || (names == 1 && has_single)) {
    return true;
  }
  if (rows.size() > 1) {
    fail(*first_pair,
         fmt::format("{} is either two numbers or one with a decimal comma; add a header such as "
                     "'a,b' for two columns, or end the line with ';' for one",
                     shown(first_pair->text)));
  }
  return false;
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
      fail(*comma_, fmt::format("{} has a comma, but {} on line {} has a point; use one decimal "
                                "mark, and none for thousands",
                                shown(comma_->text), shown(point_->text), point_->number));
    }
    // Spreadsheets write semicolons exactly where the comma is the decimal mark.
    if (comma_ && !is_comma_decimal_ && separator != ';') {
      fail(*comma_, fmt::format("the comma in {} marks either decimals or thousands; write a "
                                "point for decimals, and nothing for thousands",
                                shown(comma_->text)));
    }
  }

 private:
  std::optional<TextLine> point_;
  std::optional<TextLine> comma_;
  bool is_comma_decimal_ = false;
};

Number read_cell(const TextLine& row, std::span<const Cell> cells, std::size_t column) {
  const std::string_view cell = cells[column].text;
  if (cell.empty()) {
    fail(row, fmt::format("column {} is empty; give it a number", column + 1));
  }
  const std::optional<Number> number = number_in(cell);
  if (!number || std::isnan(*number)) {
    fail(row, fmt::format("{} is not a number; write one as in 2, -0.5 or 1e-3, with no unit and "
                          "no mark for thousands, or start a line of words with #",
                          shown(cell)));
  }
  const bool is_padded = cell.front() == '0' && is_digits(cell.substr(0, 3)) && cell.size() >= 3;
  if (is_padded && column > 0 && !cells[column].is_quoted) {
    fail(row, fmt::format("{} looks like the end of the number before it; write no mark for "
                          "thousands, and no leading zero",
                          shown(cell)));
  }
  return *number;
}

std::size_t empty_cells_at_start(std::span<const Cell> cells) {
  const auto is_filled = [](const Cell& cell) { return !cell.text.empty(); };
  return std::ranges::find_if(cells, is_filled) - cells.begin();
}

/// A line that is passed over must not be a row with a label, nor show that the rows have labels.
void check_headings(Lines headings, char separator, std::size_t margin, std::size_t width) {
  for (const TextLine& line : headings) {
    const std::vector<Cell> cells = cells_of(line.text, separator);
    const std::size_t numbers = std::ranges::count_if(
        cells, [](const Cell& cell) { return number_in(cell.text).has_value(); });
    const bool is_as_wide = cells.size() == margin + width;
    // Over a single column, "Weights of 2024" is a title, but under a header it is a row.
    const bool may_be_row = width > 1 || (headings.size() > 1 && &line == &headings.back());
    if (may_be_row && (numbers >= width || (numbers > 0 && is_as_wide))) {
      fail(line, fmt::format("{} mixes words and numbers; keep only the numbers of a row, or "
                             "start a title with #",
                             shown(line.text)));
    }
    if (is_as_wide && empty_cells_at_start(cells) > margin) {
      fail(line,
           "the first column has no name, so it may only number the rows; name it or leave it "
           "out, as index=False does in pandas");
    }
  }
}

/// A row may end with a separator, but an empty cell under a name is a number that is missing.
void check_named_columns(const TextLine& header, const TextLine& row, char separator) {
  const std::vector<Cell> names = cells_of(header.text, separator);
  const std::size_t filled = cells_of(row.text, separator).size();
  const std::size_t separators = std::ranges::count(row.text, separator);
  if (separator != ' ' && filled < names.size() && separators + 1 >= names.size()) {
    fail(row, fmt::format("column {} is empty, but line {} names it {}; give it a number, or leave "
                          "the name out",
                          names.size(), header.number, shown(names.back().text)));
  }
}

}  // namespace

Array parse_text_array(std::string_view text) {
  const std::vector<TextLine> lines = lines_of(text);
  if (lines.empty()) {
    throw InputError("it holds no numbers; give it a row, a column or a table of them");
  }
  const auto first_row = std::ranges::find_if_not(lines, starts_with_words, &TextLine::text);
  const Lines headings(lines.begin(), first_row);
  const Lines rows(first_row, lines.end());
  if (rows.empty()) {
    fail(lines.back(), fmt::format("{} starts with a word, as every line does; keep only the "
                                   "numbers, with no labels before them",
                                   shown(lines.back().text)));
  }

  const char separator = find_separator(headings, rows);
  const std::size_t margin = empty_cells_at_start(cells_of(rows.front().text, separator));
  if (margin > 0 && rows.size() == 1 && separator != '\t') {
    fail(rows.front(), "column 1 is empty; give it a number");
  }
  std::size_t width = 0;
  std::vector<Number> numbers;
  DecimalMarks marks;
  for (const TextLine& row : rows) {
    const std::vector<Cell> cells = cells_of(row.text, separator);
    if (empty_cells_at_start(cells) < margin) {
      fail(rows.front(), "column 1 is empty; give it a number, or leave out a column of labels");
    }
    for (std::size_t column = margin; column < cells.size(); ++column) {
      numbers.push_back(read_cell(row, cells, column));
      marks.see(row, cells[column].text);
    }
    width = width == 0 ? numbers.size() : width;
    if (cells.size() != margin + width) {
      fail(row, fmt::format("its count of numbers is {}, and that of line {} is {}; make all rows "
                            "the same length",
                            cells.size() - margin, rows.front().number, width));
    }
  }
  marks.check(separator);
  check_headings(headings, separator, margin, width);
  if (!headings.empty()) {
    check_named_columns(headings.back(), rows.front(), separator);
  }
  const bool is_table = rows.size() > 1 && width > 1;
  return exact_array(numbers, is_table ? Shape{rows.size(), width} : Shape{numbers.size()});
}

}  // namespace variate::cli
