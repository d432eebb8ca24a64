#include <algorithm>
#include <cmath>
#include <iterator>
#include <ranges>
#include <set>

#include <fmt/core.h>

#include "tools/cli/input/numbers.hpp"
#include "tools/cli/input/text_table.hpp"
#include "variate/ir/support/error.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::cli {
namespace {

using Columns = std::vector<std::size_t>;

bool has(std::string_view text, char mark) {
  return text.find(mark) != std::string_view::npos;
}

Columns columns_where(const TextTable& table, const auto& holds) {
  Columns columns;
  std::ranges::copy_if(std::views::iota(0UL, table.width), std::back_inserter(columns), holds);
  return columns;
}

std::size_t count_cells(const TextTable& table, std::size_t k, const auto& holds) {
  return std::ranges::count_if(table.rows, [&](auto& row) { return bool(holds(row.cell(k))); });
}

Columns numeric_columns(const TextTable& table) {
  return columns_where(table, [&](std::size_t k) { return count_cells(table, k, number_in) > 0; });
}

std::string offer_of_columns(const TextTable& table) {
  std::string picks;
  for (const std::size_t k : numeric_columns(table) | std::views::take(12)) {
    const auto name = table.header.cell(k).empty() ? std::to_string(k + 1) : table.header.cell(k);
    picks += (picks.empty() ? "" : " or ") + in_quotes(":" + name);
  }
  return "add " + picks + " to the file's name to pick a column";
}

Columns picked_columns(const TextTable& table, const std::string& pick) {
  Columns named = columns_where(table, [&](std::size_t k) { return table.header.cell(k) == pick; });
  if (named.size() > 1) {
    throw InputError("several columns are named " + in_quotes(pick) + "; pick one by its number");
  }
  if (!named.empty() || !matches(pick, std::regex(R"(^[1-9]\d{0,8}(-\d{1,9})?$)"))) {
    return named;
  }
  const std::size_t first = std::stoul(pick) - 1;
  const std::size_t end = std::stoul(pick.substr(pick.find('-') + 1));
  return columns_where(table, [&](auto k) { return k >= first && k < end && end <= table.width; });
}

/// Every column except row names, empty leading columns and labels.
Columns value_columns(const TextTable& table) {
  const Columns numeric = numeric_columns(table);
  const bool has_header = table.header.line != 0;
  const std::size_t rows = table.rows.size();
  return columns_where(table, [&](std::size_t k) {
    const std::size_t filled = count_cells(table, k, std::ranges::size);
    const bool leads = (has_header || rows > 1) && (numeric.empty() || k < numeric.front());
    if (table.header.cell(k).empty() && ((has_header && k == 0) || (leads && filled == 0))) {
      return false;
    }
    // Words are not skipped as labels where they might be units, or bad values in a single row.
    const bool is_safe = has_header ? leads || rows > 1 : leads && filled == rows;
    return !is_safe || std::ranges::binary_search(numeric, k) ||
           2 * count_cells(table, k, is_label) <= filled;
  });
}

/// A comma or a blank may separate two numbers or be part of one. Refuses the file unless the rows
/// or the header show which.
void check_separator(const TextTable& table) {
  static const std::regex blank(R"(^ *[-+]?[1-9]\d?\d?( \d{3})+(\.\d+)? *$)");
  static const std::regex comma(
      R"((^| )[-+]?((\d+|[1-9]\d?\d?(\.\d{3})+),\d+|[1-9]\d?\d?(,\d{3})+(\.\d+)?),?( |$))");
  const bool is_blank = table.separator == ' ';
  const auto is_doubtful = [&](auto& row) { return matches(row.text, is_blank ? blank : comma); };
  // "Price (EUR)" and "Price, EUR" are one name each.
  const bool has_names = matches(table.header.text, std::regex(is_blank ? "^[^([]+$" : ",\\S"));
  const bool is_list = table.rows.back().line < 2 && !matches(table.rows[0].text, std::regex(", "));
  const bool are_columns = has_names || is_list || !std::ranges::all_of(table.rows, is_doubtful);
  if (table.separator == 0 ? has_names || table.header.line == 0 : !are_columns) {
    for (const TextRow& row : table.rows | std::views::filter(is_doubtful)) {
      row.refuse("is one number or several; name each column, add ':1-2', or write 1500.25");
    }
  }
}

Number read_cell(const TextTable& table, const TextRow& row, std::size_t k) {
  const std::string cell = row.cell(k);
  const std::optional<Number> number = number_in(cell);
  if (!number) {
    const auto fault = cell.empty() ? fmt::format("column {} is empty", k + 1) : "is not a number";
    TextRow{row.line, cell}.refuse(
        fault + "; give a bare number as in 1250.5, or put '# ' before a line that is no row" +
        (table.width > 1 ? ", or " + offer_of_columns(table) : ""));
  }
  // As in 1,000,2 and 1 500,2.
  const bool is_padded = k > 0 && cell[0] == '0' && cell[1] >= '0' && cell[1] <= '9';
  if (table.separator == ' ' ? is_padded || has(cell, ',') : is_padded && table.separator == ',') {
    row.refuse("may have a number cut in two; write decimal points, and no leading zero");
  }
  return *number;
}

/// Requires one decimal mark throughout, and refuses one that might be a thousands separator: a
/// comma, or a point in a file of semicolons.
void check_marks(const TextTable& table, const Columns& columns) {
  const auto row_with = [&](const auto& holds) {
    return std::ranges::find_if(table.rows, [&](const TextRow& row) {
      return std::ranges::any_of(columns, [&](std::size_t k) { return holds(row.cell(k)); });
    });
  };
  const char mark = table.separator == ';' ? '.' : ',';
  const std::regex grouped(R"(^[-+]?[1-9]\d?\d?[.,]\d{3}$)");
  const auto is_sure = [&](auto&& cell) { return has(cell, mark) && !matches(cell, grouped); };
  const auto row = row_with([&](auto&& cell) { return has(cell, mark); });
  const auto other = row_with([&](auto&& cell) { return has(cell, mark == '.' ? ',' : '.'); });
  if (const auto end = table.rows.end(); row != end && (other != end || row_with(is_sure) == end)) {
    row->refuse("may mark thousands; remove such marks, use one decimal mark, or add a decimal 0");
  }
}

/// Refuses a header that might be a data row, and a last row that might be a total.
void check_ends(const TextTable& table, const Columns& columns, bool is_named) {
  const TextRow& header = table.header;
  const auto is_name = [&](auto k) { return is_label(header.cell(k)) || header.cell(1) == "0"; };
  const std::regex hedged(R"(^\w+ (?!(19|20)\d\d$)-?[\d.,]+$)");
  const bool is_hedged = table.width == 1 && matches(header.text, hedged);
  if (header.line != 0 && !is_named && (is_hedged || std::ranges::none_of(columns, is_name))) {
    header.refuse("is either a header or a row gone wrong; mend it, or put '# ' before it");
  }
  // In a table with row labels, columns are often named by years, or by pandas from 0.
  const auto is_like_header = [](const TextRow& row) {
    return is_label(row.cell(0)) && matches(row.cell(1), std::regex(R"(^(0|(19|20)\d\d)$)"));
  };
  if (header.line == 0 && is_like_header(table.rows[0]) && !is_like_header(table.rows.back())) {
    table.rows[0].refuse("is a header or a row; head the columns with words, or add ':YEAR'");
  }
  const TextRow& last = table.rows.back();
  const std::regex total("^((grand |sub)?totals?|sum|summe|gesamt)\\b", std::regex::icase);
  if (std::ranges::any_of(last.cells, [&](auto& cell) { return matches(cell, total); })) {
    last.refuse("may sum the rows above it; put '# ' before it, or rename it");
  }
  if (last.line == 1 && matches(last.text, std::regex("^[^;]+,[^;]+;[^;]+,[^;]+$"))) {
    last.refuse("is either a matrix or has decimal commas; write a row a line, or decimal points");
  }
}

bool has_ids(const TextTable& table, std::size_t k) {
  std::set<Number> seen;
  return std::ranges::all_of(table.rows, [&](const TextRow& row) {
    const Number number = *number_in(row.cell(k));
    return number >= 0 && number == std::trunc(number) && seen.insert(number).second;
  });
}

}  // namespace

FileArray values_of(const TextTable& table, const std::string& pick, bool wants_vector) {
  // Picking a later column confirms that the rows have several.
  if (!has(";\t|", table.separator) && !matches(pick, std::regex(R"(^(\d+-)?([2-9]|\d\d+)$)"))) {
    check_separator(table);
  }
  const Columns columns = pick.empty() ? value_columns(table) : picked_columns(table, pick);
  if (const std::string wanted = pick.empty() ? "of values" : in_quotes(pick); columns.empty()) {
    throw InputError("it has no column " + wanted + "; " + offer_of_columns(table));
  }
  std::vector<Number> numbers;
  for (const TextRow& row : table.rows) {
    if (row.size() > table.width || (table.separator == ' ' && row.size() < table.width)) {
      row.refuse("has another count of cells than the first row; mend it, or put '# ' before it");
    }
    for (const std::size_t k : columns) {
      numbers.push_back(read_cell(table, row, k));
    }
  }
  check_ends(table, columns, !pick.empty() && table.header.cell(columns[0]) == pick);
  check_marks(table, columns);
  const bool is_table = table.rows.size() > 1 && columns.size() > 1;
  if (is_table && wants_vector && pick.empty() &&
      (table.header.line != 0 || has_ids(table, columns[0]) || has_ids(table, columns.back()))) {
    throw InputError(fmt::format("one vector is wanted; {}, or ':{}-{}' for a vector in each row",
                                 offer_of_columns(table), columns.front() + 1, columns.back() + 1));
  }
  TextPlace place{table.header.line, table.rows[0].line, table.rows.back().line, table.title_lines};
  for (const std::size_t k : columns) {
    place.columns.push_back({k + 1, table.header.cell(k)});
  }
  const Shape shape = is_table ? Shape{table.rows.size(), columns.size()} : Shape{numbers.size()};
  return {exact_array(numbers, shape), place};
}

}  // namespace variate::cli
