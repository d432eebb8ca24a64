#include "tools/cli/input/text_table.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <csv.h>
#include <fmt/core.h>

#include "tools/cli/input/numbers.hpp"
#include "variate/ir/support/error.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::cli {
namespace {

using Rows = std::vector<TextRow>;

/// Splits the text into rows, skipping comments. The last row is an unfinished one, whose line is 0
/// unless a quote was left open.
Rows cut_rows(std::string_view text, char separator) {
  const auto add_cell = [](void* start, std::size_t size, void* to) {
    const std::string cell(static_cast<const char*>(start), size);
    static_cast<Rows*>(to)->back().cells.push_back(without_grouping(cell));
  };
  const auto end_row = [](int /*ending*/, void* to) { static_cast<Rows*>(to)->emplace_back(); };
  Rows rows(1);
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, separator);
  for (u64 number = 1; !text.empty() && csv_error(&parser) == CSV_SUCCESS; ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    // Python's csv module ends lines with CR CR LF on Windows.
    const std::size_t ending = text.starts_with("\r\r\n") ? 3 : text.starts_with("\r\n") ? 2 : 1;
    text.remove_prefix(std::min(ending, text.size()));
    const bool is_lead = number == 1 ? line.starts_with("sep=") : line.empty() && rows.size() == 1;
    if (rows.back().line == 0 && !is_lead && !line.starts_with("# ") && line != "#") {
      rows.back() = {number, line};
    }
    if (rows.back().line != 0) {
      // Strict after a row's first line, or a stray quote could swallow the rows under it.
      csv_set_opts(&parser, rows.back().line == number ? CSV_REPALL_NL : CSV_STRICT);
      const std::string ended = std::string(line) + '\n';
      csv_parse(&parser, ended.data(), ended.size(), add_cell, end_row, &rows);
    }
  }
  csv_free(&parser);
  return rows;
}

/// The rows, without trailing empty cells or trailing empty rows.
Rows rows_of(std::string_view text, char separator) {
  Rows rows = cut_rows(text, separator);
  if (rows.back().line != 0) {
    rows.back().refuse("has a quote that does not end with its cell; close it");
  }
  while (!rows.empty() && rows.back().text.find_first_not_of(",; \t") == std::string::npos) {
    rows.pop_back();
  }
  for (TextRow& row : rows) {
    std::erase_if(row.cells, [&](auto& cell) { return separator == ' ' && cell.empty(); });
    while (!row.cells.empty() && row.cells.back().empty()) {
      row.cells.pop_back();
    }
  }
  return rows;
}

bool has_number(const TextRow& row) {
  return std::ranges::any_of(row.cells, [](auto& cell) { return number_in(cell).has_value(); });
}

char find_separator(std::string_view text) {
  const std::regex decimal(R"(^-?\d+,0\d+$)");  // Nobody writes the integer 05.
  const auto rows_cut = [&](char separator) {
    return std::ranges::count_if(cut_rows(text, separator), [&](const TextRow& row) {
      const bool is_cut = row.size() > 2 || (row.size() == 2 && !matches(row.text, decimal));
      return (is_cut || separator == 0) && has_number(row);
    });
  };
  const char best = std::ranges::max({';', '\t', '|', ',', '\0'}, {}, rows_cut);
  return rows_cut(best) > 0 ? best : ' ';
}

/// Whether `line` names the columns of `row`. R writes no cell over its row names.
bool fits(const TextRow& line, const TextRow& row, char separator) {
  if (line.size() + 1 != row.size()) {
    return separator == ' ' ? line.size() == row.size() : line.size() >= row.size();
  }
  return line.text.starts_with('"') ? matches(row.text, std::regex(R"(^"[^",.]+".*[\s,;]-?\d)"))
                                    : is_label(row.cell(0)) && separator != ',' && line.size() > 1;
}

}  // namespace

void TextRow::refuse(std::string_view problem) const {
  const std::string shown = in_quotes(text.substr(0, 40)) + (text.size() > 40 ? "... " : " ");
  throw InputError(fmt::format("line {}: {}{}", line, text.empty() ? "" : shown, problem));
}

TextTable parse_table(std::string_view text, const std::string& pick) {
  TextTable table{find_separator(text.substr(0, 1 << 18))};
  Rows rows = rows_of(text, table.separator);
  const auto first = std::ranges::find_if(rows, has_number);
  if (first == rows.end()) {
    const TextRow last = rows.empty() ? TextRow{1} : rows.back();
    last.refuse("ends a file with no numbers; write them as in 2, -0.5 or 1e-3");
  }
  // The header is the highest fitting line below any empty one, so that a data row is never taken
  // for it.
  auto top = first;
  for (auto line = first; line != rows.begin() && (top == first || line[-1].size() > 0); --line) {
    top = fits(line[-1], *first, table.separator) ? line - 1 : top;
  }
  for (const TextRow& line : std::span(rows.begin(), top)) {
    const bool is_apart = top != first || first[-1].size() == 0;
    const bool is_narrow = 2 * line.size() < first->size() && !is_label(first->cell(0));
    if ((is_apart || is_narrow) && std::ranges::any_of(line.cells, is_label)) {
      table.title_lines.push_back(line.line);
    } else if (line.size() > 0) {
      line.refuse("does not fit; name each column, use decimal points, or put '# ' before a title");
    }
  }
  table.width = std::max(top->size(), first->size());
  // Pandas numbers the columns that have no names.
  const bool is_numbered = first->cell(0).empty() && first->cell(1) == "0" &&
                           first->cells.back() == std::to_string(first->size() - 2);
  const bool is_picked = std::ranges::count(first->cells, pick) && number_in(pick) > first->size();
  if (top != first || is_picked || (is_numbered && !rows.back().cell(0).empty())) {
    table.header = *top++;
    table.header.cells.insert(table.header.cells.begin(), table.width - table.header.size(), "");
  }
  // In a single column, an empty line is a missing value.
  rows.erase(rows.begin(), table.width == 1 && table.header.line == 0 ? rows.begin() : top);
  const auto is_blank = [](auto line) { return line.find_first_not_of(" \t") >= line.size(); };
  std::erase_if(rows, [&](auto& row) { return table.width > 1 && is_blank(row.text); });
  table.rows = std::move(rows);
  return table;
}

bool matches(std::string_view text, const std::regex& pattern) {
  // Matching recurses for each character, so only the start of a long text is looked at.
  return std::regex_search(std::string(text.substr(0, 200)), pattern);
}

std::optional<Number> number_in(std::string cell) {
  if (const std::string_view minus = "\u2212"; cell.starts_with(minus)) {
    cell.replace(0, minus.size(), 1, '-');
  }
  const bool has_separator = cell.starts_with(',') || cell.ends_with(',');
  std::ranges::replace(cell, ',', '.');
  const std::optional<Number> number = read_number(cell);
  return number && !std::isnan(*number) && !has_separator ? number : std::nullopt;
}

bool is_label(std::string_view cell) {
  // A letter before any digit. The bytes left out start UTF-8's symbols.
  static const std::regex name(
      R"(^[^\d\x80-\xff]*([A-Za-z\xc3-\xe1\xe3-\xee\xf0-\xff]|\xc2[\xb5\xc0-\xff]))");
  static const std::regex date(R"(^\d+([-:]\w|([./])\d\d?\2\d\d|\d{3}[/Q]\d| [A-Z]\w+ \d))");
  constexpr const char* stand_ins =
      R"(^[-(<\[]?(#(?![\da-f]{6}$).*|\\n|n[./]?[ad]\.?|nan|nil|null|none|blank|missing|unknown|)"
      R"(tb[acd]|true|false|o[.,]\d+|err ?:\d+|[a-z]*\$ ?-?\d.*)[)>\]]?$)";
  static const std::regex stand_in(stand_ins, std::regex::icase);
  return (matches(cell, name) || matches(cell, date)) && !matches(cell, stand_in);
}

}  // namespace variate::cli
