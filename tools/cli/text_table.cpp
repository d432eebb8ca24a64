#include "tools/cli/text_table.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <ranges>
#include <span>
#include <string>

#include <fmt/core.h>

#include "tools/cli/text_words.hpp"
#include "variate/ir/error.hpp"

namespace variate::cli {
namespace {

using Rows = std::span<const TextRow>;
using std::ranges::all_of;
using std::ranges::any_of;

/// Whether it frees a number, and leaves no cell that is several numbers.
bool cuts_well(std::string_view line, char separator) {
  const std::vector<std::string> cells = cells_of(line, separator);
  if (separator == no_separator) {
    return any_of(cells, is_number);
  }
  const auto is_several = [](const std::string& cell) {
    return has(cell, ";\t|, ") && !may_be_one_number(cell) &&
           cell.find_first_not_of("0123456789.+-eE;\t|, ") == std::string::npos && !is_label(cell);
  };
  return cells.size() > 1 && !shows_decimals(line) && any_of(cells, may_be_one_number) &&
         !any_of(cells, is_several);
}

char find_separator(Rows lines) {
  const Rows sample = lines.last(std::min<std::size_t>(lines.size(), 64));
  const auto rows_cut = [&](char separator) {
    return std::ranges::count_if(sample, [&](auto& row) { return cuts_well(row.text, separator); });
  };
  const char best =
      std::ranges::max(std::array{';', '\t', '|', ',', no_separator, ' '}, {}, rows_cut);
  return rows_cut(best) > 0 ? best : no_separator;
}

/// A comma or a blank may part two numbers or stand inside one. The rows or the header must tell.
void check_separator(const TextTable& table) {
  const char mark = table.separator == no_separator ? ',' : table.separator;
  const auto is_doubtful = [&](const TextRow& row) {
    const std::vector<std::string> words = cells_of(row.text, mark == ',' ? ' ' : no_separator);
    return !has(row.text, "\"") && any_of(words, [&](std::string_view word) {
      word.remove_suffix(word.ends_with(',') ? 1 : 0);
      return has(word, {&mark, 1}) && may_be_one_number(word);
    });
  };
  const auto row = std::ranges::find_if(table.rows, is_doubtful);
  const std::string_view heading = table.header ? table.header->text : "";
  // "Price, EUR" and "Price (EUR)" are one name each.
  const bool is_one_name =
      cells_of(heading, mark).size() < 2 ||
      (mark == ',' ? heading.find(", ") < heading.find('"') : has(heading, "(["));
  bool is_told = row == table.rows.end();
  if (!is_told && table.separator == no_separator) {
    is_told = is_one_name && (table.header || any_of(table.rows, shows_decimals, &TextRow::text));
  } else if (!is_told) {
    const bool is_list =
        row->line == 1 && table.rows.size() == 1 && (mark == ' ' || !has(trimmed(row->text), " "));
    is_told = !is_one_name || is_list || !all_of(table.rows, is_doubtful);
  }
  if (!is_told) {
    row->refuse(
        row->text,
        fmt::format(
            "has a '{0}' that either parts two numbers or stands in one; put a header such as "
            "'a{0}b' over columns, or write a point for decimals and nothing for thousands",
            mark));
  }
}

/// Whether the cells count up from `first`, as the numbers of rows and of columns do.
bool counts_from(int first, const auto& cells) {
  return all_of(cells, [&](std::string_view cell) { return cell == std::to_string(first++); });
}

/// Whether `line` names the columns of `row`. Those of labels need no name.
bool fits(const TextRow& line, const TextRow& row) {
  // R writes no cell over its row names. Between bare commas, a decimal comma looks the same.
  const bool quotes_names = line.text.starts_with('"') && row.text.starts_with('"') &&
                            !row.text.ends_with('"') && !has(row.cell(0), ",");
  const bool has_row_name = quotes_names || (is_label(row.cell(0)) && !has(line.text, ","));
  if (line.cells.size() < row.width()) {
    return has_row_name && line.cells.size() + 1 == row.width();
  }
  const auto unnamed = row.cells | std::views::take(row.width()) | std::views::drop(line.width());
  return line.width() <= row.cells.size() &&
         (unnamed.empty() || (line.width() > 1 && all_of(unnamed, is_label)));
}

/// With no header under it, a title must be no row gone wrong, and no header that does not fit.
void check_title(const TextRow& title, const TextTable& table) {
  const TextRow& row = table.rows.front();
  const auto names = table.rows | std::views::transform([](const TextRow& r) { return r.cell(0); });
  const bool is_prose =
      table.separator == ' '
          ? row.width() != 2 * title.width() || row.cell(1).size() != 3
          : title.width() == 1 || any_of(title.cells, [](auto& cell) { return has(cell, " "); });
  const bool may_lack_corner = title.width() + 1 == row.width() && names.size() > 1 &&
                               (counts_from(0, names) || counts_from(1, names));
  const bool is_next = title.line + 1 == row.line;
  if (!any_of(title.cells, is_label) ||
      (is_next && (!is_prose || may_lack_corner || is_label(row.cell(0))))) {
    title.refuse(title.text, fmt::format("does not fit the columns of line {}; give it a cell for "
                                         "each, or put '# ' before a title",
                                         row.line));
  }
}

/// The first line with a number, but for a title such as "Sales of 2024" over bare numbers.
std::size_t find_first_row(Rows lines) {
  const TextRow& last = lines.back();
  for (const TextRow& line : lines) {
    const std::size_t numbers = std::ranges::count_if(line.cells, is_number);
    const bool is_prose = 2 * numbers < line.width() && line.width() != last.width() &&
                          is_label(line.cell(0)) && is_number(last.cell(0));
    if (numbers > 0 && !is_prose) {
      return &line - lines.data();
    }
  }
  last.refuse(last.text,
              "holds no number, nor does any other line; write them as in 2, -0.5 or 1e-3, with no "
              "unit and no mark for thousands");
}

bool is_gap(const TextRow& line) {
  return line.width() == 0 || is_rule(line.text);
}

/// The first line that fits after the last gap, so that no row is taken for it. `first` if none.
std::size_t find_header(Rows lines, std::size_t first) {
  std::size_t header = first;
  bool is_after_gap = true;
  for (std::size_t k = 0; k < first; ++k) {
    if (is_gap(lines[k])) {
      is_after_gap = true;
    } else if (is_after_gap && fits(lines[k], lines[first])) {
      header = k;
      is_after_gap = false;
    }
  }
  return header;
}

}  // namespace

TextTable parse_table(std::string_view text, bool has_columns) {
  std::vector<TextRow> lines = lines_of(text);
  if (lines.empty()) {
    throw InputError("it holds no numbers; give it a row, a column or a table of them");
  }
  TextTable table{find_separator(lines)};
  cut_into_cells(lines, table.separator);
  const std::size_t first = find_first_row(lines);
  const std::size_t top = find_header(lines, first);
  const TextRow model = lines[first];
  const std::size_t width = model.width();
  table.column_count = model.cells.size();
  std::size_t start = top;
  // Row names leave a corner empty. Over them, only pandas' 0, 1, 2 are surely no values.
  const bool has_corner = top == first && model.cell(0).empty() && !lines.back().cell(0).empty();
  if (has_corner && !counts_from(0, std::span(model.cells).subspan(1))) {
    model.refuse("", "column 1 is empty; fill it in, or put '# ' before a header of numbers");
  }
  if (top < first || has_corner) {
    table.header = lines[start++];
    table.header->cells.insert(table.header->cells.begin(), lines[top].cells.size() < width ? 1 : 0,
                               "");
  } else if (width == 1 && start > 0 && lines[start - 1].width() == 0) {
    --start;
  }
  std::ranges::remove_copy_if(Rows(lines).first(top), std::back_inserter(table.titles), is_gap);
  table.rows = std::move(lines);
  table.rows.erase(table.rows.begin(), table.rows.begin() + static_cast<std::ptrdiff_t>(start));
  // In a single column, an empty line is a missing value.
  std::erase_if(table.rows, [&](const TextRow& row) {
    return (width > 1 && trimmed(row.text).empty()) || (row.line < model.line && is_rule(row.text));
  });

  if (!has_columns) {
    check_separator(table);
  }
  for (const TextRow& title : table.header ? Rows() : table.titles) {
    check_title(title, table);
  }
  for (const TextRow& row : table.rows) {
    if (row.width() > table.column_count || (width > 1 && row.cells.size() < width)) {
      row.refuse(row.text, fmt::format("has another count of cells than line {}; make all rows the "
                                       "same length, or put '# ' before a line that is no row",
                                       model.line));
    }
  }
  return table;
}

}  // namespace variate::cli
