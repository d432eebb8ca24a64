#include "tools/cli/text_cells.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include <csv.h>
#include <fmt/core.h>

#include "tools/cli/text_words.hpp"
#include "variate/ir/error.hpp"
#include "variate/ir/suggest.hpp"

namespace variate::cli {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// Its marks need a blank or plain words after them, since %5, #N/A and #ff0000 may be cells.
bool is_comment(std::string_view line) {
  const std::size_t marks = line.find_first_not_of(line.starts_with("//") ? "/" : "#%");
  const bool has_blank = marks != 0 && marks != npos && trimmed(line.substr(marks, 1)).empty();
  const bool is_prose = line.starts_with('#') && !has(line.substr(1), "0123456789,;\t|#/") &&
                        (line.size() == 1 || has(line, " ") || is_rule(line));
  return is_prose || (has_blank && (marks < 3 || is_label(line.substr(marks))));
}

/// Only a number has a comment after it, so that labels may hold a #.
std::string_view without_remark(std::string_view line) {
  const std::size_t hash = std::min(line.find("# "), line.find(" #"));
  const std::string_view before = line.substr(0, hash);
  const std::string_view numbers = before.substr(0, before.find_last_not_of(" \t,;") + 1);
  const bool is_remark =
      hash != npos && std::ranges::count(before, '"') % 2 == 0 &&
      number_in(numbers.substr(numbers.find_last_of(" \t,;|") + 1)) &&
      (is_comment(trimmed(line.substr(hash))) || is_label(line.substr(hash + 1)));
  return is_remark ? before : line;
}

/// Cuts the row that starts at the first of `lines`. Returns how many it took, or 0 for bad quotes.
std::size_t cut_row(std::span<TextRow> lines, char separator) {
  struct Cut {
    std::vector<std::string>* cells;
    bool keeps_empty;
    bool is_done = false;
  } cut{&lines.front().cells, separator != ' '};
  const auto take_cell = [](void* text, std::size_t size, void* state) {
    if (const Cut& to = *static_cast<Cut*>(state); text != nullptr || to.keeps_empty) {
      to.cells->emplace_back(trimmed({static_cast<const char*>(text), size}));
    }
  };
  const auto end_row = [](int /*ending*/, void* state) {
    static_cast<Cut*>(state)->is_done = true;
  };
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  std::size_t taken = 0;
  while (!cut.is_done && taken < lines.size() && csv_error(&parser) == CSV_SUCCESS) {
    std::string text = std::string(lines[taken++].text) + '\n';
    std::ranges::replace(text, '\t', separator == ' ' ? ' ' : '\t');
    csv_parse(&parser, text.data(), text.size(), take_cell, end_row, &cut);
    // Or a stray quote could swallow the rows up to the next quoted cell.
    csv_set_opts(&parser, CSV_STRICT | CSV_EMPTY_IS_NULL);
  }
  return cut.is_done ? taken : 0;
}

}  // namespace

std::size_t TextRow::width() const {
  return cells.rend() - std::ranges::find_if_not(cells.rbegin(), cells.rend(), std::ranges::empty);
}

void TextRow::refuse(std::string_view part, std::string_view problem) const {
  const std::string shown = in_quotes(part.substr(0, 40)) + (part.size() > 40 ? "... " : " ");
  throw InputError(fmt::format("line {}: {}{}", line, part.empty() ? "" : shown, problem));
}

std::vector<TextRow> lines_of(std::string_view text) {
  std::vector<TextRow> lines;
  bool is_in_preamble = false;
  for (u64 number = 1; !text.empty(); ++number) {
    const std::string_view whole = text.substr(0, text.find_first_of("\r\n"));
    const std::string_view line = trimmed(whole);
    text.remove_prefix(whole.size());
    // Python's csv module ends lines with CR CR LF on Windows, unless it is told otherwise.
    const std::size_t ending = text.starts_with("\r\r\n") ? 3 : text.starts_with("\r\n") ? 2 : 1;
    text.remove_prefix(std::min(ending, text.size()));
    // Beside the comments at the top, a line that is empty or all # is no missing value.
    const bool is_frame = line.find_first_not_of("#%") == npos &&
                          (is_in_preamble || (!line.empty() && text.starts_with("# ")));
    if (is_comment(line) || (lines.empty() && (is_frame || line.starts_with("sep=")))) {
      is_in_preamble = true;
    } else {
      lines.push_back({number, without_remark(whole)});
    }
  }
  while (!lines.empty() && trimmed(lines.back().text).find_first_not_of(",; \t") == npos) {
    lines.pop_back();
  }
  return lines;
}

std::vector<std::string> cells_of(std::string_view line, char separator) {
  TextRow row{0, line};
  cut_row({&row, 1}, separator);
  return std::move(row.cells);
}

void cut_into_cells(std::vector<TextRow>& lines, char separator) {
  std::size_t rows = 0;
  for (std::size_t k = 0, taken = 0; k < lines.size(); k += taken) {
    taken = cut_row(std::span(lines).subspan(k), separator);
    if (taken == 0) {
      lines[k].refuse(lines[k].text, "has a quote that does not end with its cell; close it");
    }
    std::swap(lines[rows++], lines[k]);
  }
  lines.resize(rows);
}

}  // namespace variate::cli
