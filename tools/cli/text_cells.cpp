#include "tools/cli/text_cells.hpp"

#include <algorithm>
#include <array>
#include <string>

#include <fmt/core.h>

#include "tools/cli/numbers.hpp"
#include "variate/ir/error.hpp"

namespace variate::cli {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view punctuation = " \t,;\"'";
constexpr std::string_view no_break_space = "\xc2\xa0";
constexpr std::string_view minus_sign = "\xe2\x88\x92";

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = npos; text.size() != before;) {
    before = text.size();
    for (const std::string_view blank : {std::string_view(" "), {"\t"}, no_break_space}) {
      text.remove_prefix(text.starts_with(blank) ? blank.size() : 0);
      text.remove_suffix(text.ends_with(blank) ? blank.size() : 0);
    }
  }
  return text;
}

std::string_view first_word(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(punctuation), text.size()));
  return text.substr(0, text.find_first_of(punctuation));
}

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

/// As in #N/A, #DIV/0! or #NAME?, which stand where a number should and are no comments.
bool is_spreadsheet_error(std::string_view word) {
  const bool ends_as_one = word.ends_with('!') || word.ends_with('?');
  return word == "#N/A" || word == "#NV" || (word.starts_with('#') && ends_as_one);
}

std::string_view without_comment(std::string_view line) {
  if (trimmed(line).starts_with('%') || trimmed(line).starts_with("//")) {
    return {};
  }
  const std::size_t hash = find_unquoted(line, "#");
  // Straight after a point it is part of the cell, as in 1.#INF.
  const bool is_comment = hash != npos && !is_spreadsheet_error(first_word(line.substr(hash))) &&
                          (hash == 0 || line[hash - 1] != '.');
  return is_comment ? line.substr(0, hash) : line;
}

Cell cell_of(std::string_view text) {
  text = trimmed(text);
  const bool is_quoted =
      text.size() >= 2 && text.front() == text.back() && text.find_first_of("\"'") == 0;
  return {is_quoted ? trimmed(text.substr(1, text.size() - 2)) : text, is_quoted};
}

/// Full-width digits count, so that a number in them is refused and not passed over as a word.
std::size_t find_digit(std::string_view text) {
  std::size_t first = text.find_first_of("0123456789");
  for (std::string wide = "\xef\xbc\x90"; wide.back() != '\x9a'; ++wide.back()) {
    first = std::min(first, text.find(wide));
  }
  return first;
}

bool stands_for_a_value(std::string_view word) {
  constexpr std::array marks = {"-",    "--",   "?",    ".",       "na",   "n/a",
                                "<na>", "null", "none", "missing", "true", "false"};
  std::string lower(word);
  for (char& c : lower) {
    c = is_letter(c) ? static_cast<char>(c | ' ') : c;
  }
  return std::ranges::find(marks, lower) != marks.end() || is_spreadsheet_error(word);
}

}  // namespace

std::vector<TextLine> lines_of(std::string_view text) {
  std::vector<TextLine> lines;
  for (u64 number = 1; !text.empty(); ++number) {
    const std::string_view whole = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(whole.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    const std::string_view line = without_comment(whole);
    // That is how pandas writes a missing value in a file of one column.
    if (line == R"("")") {
      throw InputError(fmt::format("line {}: its one cell is empty; give it a number", number));
    }
    if (!trimmed(first_word(trimmed(line))).empty()) {
      lines.push_back({number, line});
    }
  }
  return lines;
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

std::optional<Number> number_in(std::string_view cell) {
  std::string plain(cell);
  std::ranges::replace(plain, ',', '.');
  if (plain.starts_with(minus_sign)) {
    plain.replace(0, minus_sign.size(), "-");
  }
  try {
    return parse_number("", plain);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool starts_with_words(std::string_view line) {
  const std::string_view word = first_word(trimmed(line));
  const std::string_view before_digits = word.substr(0, find_digit(word));
  const bool is_wordy = before_digits == word || std::ranges::any_of(before_digits, is_letter);
  return is_wordy && !number_in(word) && !stands_for_a_value(word);
}

}  // namespace variate::cli
