#include "tools/cli/text_ambiguity.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "tools/cli/text_words.hpp"

namespace variate::cli {
namespace {

/// A row with its cells joined into numbers wherever they can be.
struct Joined {
  std::size_t cells = 0;
  std::size_t numbers = 0;
  /// Some lone comma or space can only be a separator, and so all of them are.
  bool shows_separator = false;
};

Joined joined(const TextLine& row, char separator) {
  Joined result;
  std::string_view number;
  for (const Cell& cell : cells_of(row.text, separator)) {
    if (cell.text.empty()) {
      continue;
    }
    const bool is_close = !number.empty() && number.end() + 1 == cell.text.begin() &&
                          (*number.end() == ',' || *number.end() == ' ');
    const bool joins = is_close && may_be_one_number({number.begin(), cell.text.end()});
    number = joins ? std::string_view(number.begin(), cell.text.end()) : cell.text;
    result.cells += 1;
    result.numbers += joins ? 0 : 1;
    result.shows_separator |= is_close && !joins;
  }
  const std::string_view text = trimmed(row.text);
  result.shows_separator |= result.numbers == 1 && (text.starts_with(',') || text.ends_with(','));
  return result;
}

std::string in_words(std::size_t count) {
  constexpr std::array words = {"none", "one", "two", "three", "four", "five", "six"};
  return count < words.size() ? words[count] : std::to_string(count);
}

[[noreturn]] void refuse_readings(const TextLine& row, char separator) {
  const Joined counts = joined(row, separator);
  std::string header = "a";
  for (char name = 'b'; name <= 'z' && header.size() < 2 * counts.cells - 1; ++name) {
    header += {separator, name};
  }
  const bool may_be_decimal = number_in(trimmed(row.text)).has_value();
  refuse_line(
      row,
      fmt::format("{0} is either {1} numbers or {2}; for {1}, put a header such as "
                  "{3} over them; for {2}, write a point for decimals and nothing for "
                  "thousands{4}",
                  shown(row.text), in_words(counts.cells), in_words(counts.numbers), shown(header),
                  may_be_decimal ? ", or keep decimal commas and end each line with ';'" : ""));
}

void check_is_no_marked_number(Lines rows, char separator, bool has_heading) {
  const Joined first = joined(rows.front(), separator);
  // A line by itself, such as 3,7 or 100 200, is a list as it is on the command line.
  if (rows.size() == 1 && !has_heading && first.numbers == 1) {
    return;
  }
  const TextLine* doubtful = nullptr;
  for (const TextLine& row : rows) {
    const Joined counts = joined(row, separator);
    if (counts.shows_separator || counts.numbers != first.numbers) {
      return;
    }
    if (doubtful == nullptr && counts.numbers < counts.cells) {
      doubtful = &row;
    }
  }
  if (doubtful != nullptr) {
    refuse_readings(*doubtful, separator);
  }
}

/// Cut at its blanks, 1 500,2 750 has a decimal comma, and cut at its comma it has thousands.
void check_commas_part_nothing(Lines rows) {
  const TextLine* doubtful = nullptr;
  for (const TextLine& row : rows) {
    const std::vector<Cell> cells = cells_of(row.text, ',');
    if (cells.size() < 2 || !std::ranges::all_of(cells, may_be_one_number, &Cell::text)) {
      return;
    }
    if (doubtful == nullptr && cells_of(row.text, ' ').size() > 1) {
      doubtful = &row;
    }
  }
  if (doubtful != nullptr) {
    refuse_line(*doubtful, fmt::format("either commas or blanks part the numbers of {}; write a "
                                       "point for decimals, and nothing for thousands",
                                       shown(doubtful->text)));
  }
}

/// On the command line, 2,1;1,2 is a square matrix.
void check_is_no_matrix(Lines rows) {
  std::vector<Cell> cells;
  for (const TextLine& row : rows.first(std::min<std::size_t>(rows.size(), 3))) {
    std::ranges::copy(cells_of(row.text, ';'), std::back_inserter(cells));
  }
  const auto may_be_pair = [](const Cell& cell) {
    return !cell.is_quoted && cell.text.find(',') != std::string_view::npos &&
           !shows_decimal_comma(cell.text);
  };
  if (cells.size() == 2 && std::ranges::all_of(cells, may_be_pair) &&
      !trimmed(rows.back().text).ends_with(';')) {
    refuse_line(rows.back(),
                fmt::format("{} and {} are either the rows of a matrix or numbers with decimal "
                            "commas; for a matrix, write a row a line, as in '2, 1'; for decimals, "
                            "end this line with ';'",
                            shown(cells.front().text), shown(cells.back().text)));
  }
}

}  // namespace

bool may_be_columns(Lines rows, char separator, std::size_t count) {
  return std::ranges::all_of(
      rows, [&](const TextLine& row) { return joined(row, separator).numbers <= count; });
}

void check_one_reading(Lines rows, char separator, std::size_t names) {
  if (names > 1 && names == joined(rows.front(), separator).cells) {
    return;
  }
  if (separator == ';') {
    check_is_no_matrix(rows);
    return;
  }
  check_is_no_marked_number(rows, separator, names > 0);
  if (separator == ' ') {
    check_commas_part_nothing(rows);
  }
}

bool shows_decimal_comma(std::string_view number) {
  const std::size_t zero = number.find(",0");
  return number.starts_with("-0,") ||
         (zero != std::string_view::npos && is_digits(number.substr(zero + 2, 1)));
}

}  // namespace variate::cli
