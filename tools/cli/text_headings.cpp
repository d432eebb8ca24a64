#include "tools/cli/text_headings.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "tools/cli/text_ambiguity.hpp"
#include "tools/cli/text_words.hpp"

namespace variate::cli {
namespace {

/// The last heading that is no rule.
const TextLine* find_header(Lines headings) {
  const auto backwards = headings | std::views::reverse;
  const auto found = std::ranges::find_if(backwards, has_letter, &TextLine::text);
  return found == backwards.end() ? nullptr : &*found;
}

/// Whether a blank follows some comma or semicolon between its cells, as in a sentence.
bool is_spaced(std::string_view line, char separator) {
  return separator != '\t' && std::ranges::any_of(cells_of(line, ' '), [&](const Cell& word) {
           return word.text.ends_with(separator) && word.text.end() != trimmed(line).end();
         });
}

/// Between blanks, a unit in brackets belongs to the name before it.
std::size_t count_cells(std::string_view line, char separator) {
  const std::vector<Cell> cells = cells_of(line, separator);
  const std::size_t units = std::ranges::count_if(cells, [&](const Cell& cell) {
    return separator == ' ' && &cell != cells.data() && cell.text.find_first_of("([") == 0;
  });
  return cells.size() - empty_cells_at_start(cells) - units;
}

void check_is_no_row(const TextLine& line, bool is_last_of_several, char separator,
                     std::size_t margin, std::size_t width) {
  const std::vector<Cell> cells = cells_of(line.text, separator);
  const std::size_t numbers = std::ranges::count_if(
      cells, [](const Cell& cell) { return number_in(cell.text).has_value(); });
  const bool is_as_wide = cells.size() == margin + width;
  // Over a single column, "Weights of 2024" is a title, but under a header it is a row.
  const bool may_be_row = width > 1 || is_last_of_several;
  if (may_be_row && (numbers >= width || (numbers > 0 && is_as_wide))) {
    refuse_line(line, fmt::format("{} mixes words and numbers; keep only the numbers of a row, or "
                                  "start a title with '# '",
                                  shown(line.text)));
  }
  const auto is_name = [](const Cell& cell) {
    return has_letter(cell.text) && !is_damaged_number(cell.text);
  };
  const bool has_name = std::ranges::any_of(cells, is_name);
  if (has_letter(line.text) && (!has_name || is_damaged_number(trimmed(line.text)))) {
    refuse_line(line, fmt::format("{} is either a heading or a number gone wrong; mend the number, "
                                  "or start a heading with '# '",
                                  shown(line.text)));
  }
  if (is_as_wide && empty_cells_at_start(cells) > margin) {
    refuse_line(line,
                "the first column has no name, so it may only number the rows; name it or leave it "
                "out, as index=False does in pandas");
  }
}

/// A row may end with a separator, but an empty cell under a name is a number that is missing.
void check_named_columns(const TextLine& header, const TextLine& row, char separator) {
  const std::vector<Cell> names = cells_of(header.text, separator);
  const std::size_t filled = cells_of(row.text, separator).size();
  const std::size_t separators = std::ranges::count(row.text, separator);
  if (separator != ' ' && filled < names.size() && separators + 1 >= names.size()) {
    refuse_line(row, fmt::format("column {} is empty, but line {} names it {}; give it a number, "
                                 "or leave the name out",
                                 names.size(), header.number, shown(names.back().text)));
  }
}

/// Whether the first column counts the rows from 0 or 1, or is the only one in quotes.
bool has_row_labels(Lines rows, char separator, std::size_t margin) {
  const std::vector<Cell> first = cells_of(rows.front().text, separator);
  if (first[margin].is_quoted && !first[margin + 1].is_quoted && is_digits(first[margin].text)) {
    return true;
  }
  u64 next = first[margin].text == "0" ? 0 : 1;
  return rows.size() > 1 && std::ranges::all_of(rows, [&](const TextLine& row) {
           return cells_of(row.text, separator)[margin].text == std::to_string(next++);
         });
}

/// R and pandas write a header with no name for their column of row numbers.
void check_row_labels(const TextLine& header, Lines rows, char separator, std::size_t margin,
                      std::size_t width) {
  // A title of several words over commas is not one name.
  const std::size_t words =
      std::max(count_cells(header.text, separator), count_cells(header.text, ' '));
  if (width > 1 && words == width - 1 && has_row_labels(rows, separator, margin)) {
    refuse_line(header,
                "the first column has no name, so it may only number the rows; name it, leave it "
                "out as row.names=FALSE does in R, or start a title with '# '");
  }
}

}  // namespace

std::size_t count_names(Lines headings, const TextLine& row, char separator) {
  const TextLine* header = find_header(headings);
  if (header == nullptr) {
    return 0;
  }
  const bool is_one = is_spaced(header->text, separator) && !is_spaced(row.text, separator) &&
                      !cells_of(header->text, separator).front().is_quoted;
  return is_one ? 1 : count_cells(header->text, separator);
}

void check_headings(Lines headings, Lines rows, char separator, std::size_t margin,
                    std::size_t width) {
  for (const TextLine& line : headings) {
    check_is_no_row(line, headings.size() > 1 && &line == &headings.back(), separator, margin,
                    width);
  }
  const TextLine* header = find_header(headings);
  if (header == nullptr) {
    return;
  }
  check_named_columns(*header, rows.front(), separator);
  check_row_labels(*header, rows, separator, margin, width);

  // A title may have any number of words and commas. What is cut as only a header is must fit, and
  // so must any heading over rows with two cells to a name, as decimal commas would make.
  const std::size_t names = count_cells(header->text, separator);
  const bool is_header = separator != ' ' && !is_spaced(header->text, separator);
  if (names > 1 && names != width &&
      (is_header || (width >= 2 * names && may_be_columns(rows, separator, names)))) {
    refuse_line(*header,
                fmt::format("it names {} columns, but line {} has {}; give each column one name "
                            "and each number no mark but a point, or start a title with '# '",
                            names, rows.front().number, width));
  }
}

}  // namespace variate::cli
