#include "tools/cli/text_cells.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "tools/cli/text_words.hpp"
#include "variate/ir/error.hpp"
#include "variate/ir/suggest.hpp"

namespace variate::cli {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::size_t find_unquoted(std::string_view text, std::string_view wanted, std::size_t from = 0) {
  bool is_quoted = false;
  for (std::size_t k = from; k < text.size(); ++k) {
    is_quoted = is_quoted != (text[k] == '"');
    if (!is_quoted && wanted.find(text[k]) != npos) {
      return k;
    }
  }
  return npos;
}

std::string_view without_comment(std::string_view line, bool is_at_top) {
  if (trimmed(line).starts_with('%') || trimmed(line).starts_with("//")) {
    return {};
  }
  const std::size_t hash = find_unquoted(line, "#");
  // Straight after a point it is part of the cell, as in 1.#INF.
  const bool is_comment = hash != npos && !starts_with_error(line.substr(hash), is_at_top) &&
                          (hash == 0 || line[hash - 1] != '.');
  return is_comment ? line.substr(0, hash) : line;
}

Cell cell_of(std::string_view text) {
  text = trimmed(text);
  const bool is_quoted =
      text.size() >= 2 && text.front() == text.back() && text.find_first_of("\"'") == 0;
  return {is_quoted ? trimmed(text.substr(1, text.size() - 2)) : text, is_quoted};
}

}  // namespace

std::vector<TextLine> lines_of(std::string_view text) {
  std::vector<TextLine> lines;
  // Among the comments at the top of a file, a line of # is a rule and no value.
  std::size_t rules = 0;
  bool has_top_comment = false;
  std::optional<TextLine> empty_cell;
  for (u64 number = 1; !text.empty(); ++number) {
    const std::string_view whole = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(whole.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    const bool is_at_top = lines.size() == rules;
    const std::string_view line = without_comment(whole, is_at_top);
    has_top_comment |= is_at_top && trimmed(line).empty() && line != whole;
    rules += is_at_top && is_run_of_hashes(trimmed(line)) ? 1 : 0;
    // That is how pandas writes a missing value in a file of one column. Above a heading it is only
    // an empty row.
    if (line == R"("")" && !empty_cell) {
      empty_cell = {number, line};
    }
    if (!trimmed(first_word(trimmed(line))).empty()) {
      lines.push_back({number, line});
      if (empty_cell && may_be_heading(line)) {
        empty_cell.reset();
      }
    }
  }
  if (empty_cell) {
    refuse_line(*empty_cell, "its one cell is empty; give it a number");
  }
  if (has_top_comment) {
    lines.erase(lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(rules));
  }
  return lines;
}

void refuse_line(const TextLine& line, std::string_view problem) {
  throw InputError(fmt::format("line {}: {}", line.number, problem));
}

std::string shown(std::string_view text) {
  constexpr std::size_t most = 40;
  return in_quotes(text.substr(0, most)) + (text.size() > most ? "..." : "");
}

std::vector<Cell> cells_of(std::string_view line, char separator) {
  const std::string_view separators = separator == ' ' ? " \t" : std::string_view(&separator, 1);
  std::vector<Cell> cells;
  for (std::size_t start = 0; start < line.size();) {
    const std::size_t end = std::min(find_unquoted(line, separators, start), line.size());
    if (separator != ' ' || end > start) {
      cells.push_back(cell_of(line.substr(start, end - start)));
    }
    start = end + 1;
  }
  while (!cells.empty() && cells.back().text.empty()) {
    cells.pop_back();
  }
  return cells;
}

std::size_t empty_cells_at_start(std::span<const Cell> cells) {
  const auto is_filled = [](const Cell& cell) { return !cell.text.empty(); };
  return std::ranges::find_if(cells, is_filled) - cells.begin();
}

}  // namespace variate::cli
