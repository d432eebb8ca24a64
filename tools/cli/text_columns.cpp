#include "tools/cli/text_columns.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <strings.h>

#include "tools/cli/text_words.hpp"
#include "variate/ir/error.hpp"
#include "variate/ir/suggest.hpp"

namespace variate::cli {
namespace {

Columns columns_where(const TextTable& table, const auto& holds) {
  Columns columns;
  for (std::size_t k = 0; k < table.column_count; ++k) {
    if (holds(k)) {
      columns.push_back(k);
    }
  }
  return columns;
}

std::size_t count_cells(const TextTable& table, std::size_t column, const auto& holds) {
  return std::ranges::count_if(table.rows,
                               [&](const TextRow& row) { return holds(row.cell(column)); });
}

Columns numeric_columns(const TextTable& table) {
  return columns_where(table, [&](std::size_t k) { return count_cells(table, k, is_number) > 0; });
}

}  // namespace

std::pair<std::size_t, std::size_t> range_in(std::string_view pick) {
  std::size_t first = 0;
  const char* end = std::from_chars(pick.begin(), pick.end(), first).ptr;
  std::size_t last = first;
  end = end != pick.end() && *end == '-' ? std::from_chars(end + 1, pick.end(), last).ptr : end;
  const bool is_range = end == pick.end() && first >= 1 && first <= last && !pick.ends_with('-');
  return {is_range ? first : 0, is_range ? last : 0};
}

Columns picked_columns(const TextTable& table, const std::string& pick) {
  const auto range = range_in(pick);
  const auto is_alike = [&](std::size_t k) {
    return strcasecmp(table.name(k).c_str(), pick.c_str()) == 0;
  };
  Columns named = columns_where(table, [&](std::size_t k) { return table.name(k) == pick; });
  named = named.empty() ? columns_where(table, is_alike) : named;
  if (named.size() > 1) {
    throw InputError("several columns are named " + in_quotes(pick) + "; pick one by its number");
  }
  if (named.empty() && (range.first == 0 || range.second > table.column_count)) {
    throw InputError("it has no column " + in_quotes(pick) + "; " + offer_of_columns(table));
  }
  const auto is_in_range = [&](std::size_t k) { return k + 1 >= range.first && k < range.second; };
  return named.empty() ? columns_where(table, is_in_range) : named;
}

Columns value_columns(const TextTable& table) {
  const Columns numeric = numeric_columns(table);
  const bool has_rows = table.rows.size() > 1;
  const auto holds_values = [&](std::size_t k) {
    const bool is_named = !table.name(k).empty();
    if (std::ranges::binary_search(numeric, k)) {
      return k > 0 || is_named || !table.header;
    }
    // In one bare row, a word or a gap may stand for a number.
    const bool leads =
        k < numeric.front() && (has_rows || table.header || has(table.rows[0].text, "\t|"));
    const std::size_t filled = table.rows.size() - count_cells(table, k, std::ranges::empty);
    if (filled == 0) {
      return is_named || !(leads || k > numeric.back());
    }
    // After a number, a word may be its unit.
    const bool may_be_labels = leads || (has_rows && table.header);
    return !may_be_labels || 2 * count_cells(table, k, is_label) <= filled;
  };
  Columns columns = numeric.empty() ? numeric : columns_where(table, holds_values);
  if (columns.empty()) {
    table.rows[0].refuse(table.rows[0].text,
                         "has no number beside its name; name column 1 in the header");
  }
  return columns;
}

void check_batch(const TextTable& table, const Columns& columns) {
  const auto may_be_ids = [&](std::size_t k) {
    std::set<Number> seen;
    return std::ranges::all_of(table.rows, [&](const TextRow& row) {
      const Number number = *number_in(row.cell(k));
      return number >= 0 && number == std::trunc(number) && seen.insert(number).second;
    });
  };
  if (table.header || may_be_ids(columns.front()) || may_be_ids(columns.back())) {
    throw InputError(fmt::format(
        "it has {} columns of numbers, and one vector is wanted; {}, or add ':{}-{}' to take each "
        "row as a vector",
        columns.size(), offer_of_columns(table), columns.front() + 1, columns.back() + 1));
  }
}

std::string offer_of_columns(const TextTable& table) {
  std::vector<std::string> picks;
  for (const std::size_t k : numeric_columns(table)) {
    picks.push_back(
        in_quotes(":" + (table.name(k).empty() ? std::to_string(k + 1) : table.name(k))));
  }
  picks.resize(std::min<std::size_t>(picks.size(), 12));
  return fmt::format("add {} to the file's name to pick a column", fmt::join(picks, " or "));
}

}  // namespace variate::cli
