#include "tools/cli/text_words.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "tools/cli/numbers.hpp"
#include "variate/ir/error.hpp"

namespace variate::cli {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";
constexpr std::string_view punctuation = " \t,;\"'";
constexpr std::string_view no_break_space = "\xc2\xa0";
constexpr std::string_view minus_sign = "\xe2\x88\x92";

bool is_lower(char c) {
  return c >= 'a' && c <= 'z';
}

bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}

bool starts_with_letter(std::string_view text) {
  const auto byte = [&](std::size_t k) { return k < text.size() ? static_cast<u8>(text[k]) : 0; };
  // In UTF-8 these hold the dashes, currencies and signs of mathematics, narrow and full-width.
  const bool is_symbol = (byte(0) == 0xc2 && byte(1) < 0xc0 && !text.starts_with("\xc2\xb5")) ||
                         (byte(0) == 0xe2 && byte(1) < 0xc0) || text.starts_with("\xe3\x80") ||
                         (text.starts_with("\xef\xbc") && byte(2) <= 0xa0) ||
                         text.starts_with("\xef\xbf");
  return is_lower(text.front()) || is_upper(text.front()) || (byte(0) >= 0xc0 && !is_symbol);
}

/// Full-width digits count, so that a number in them is refused and not passed over as a word.
std::size_t find_digit(std::string_view text) {
  std::size_t first = text.find_first_of(digits);
  for (std::string wide = "\xef\xbc\x90"; wide.back() != '\x9a'; ++wide.back()) {
    first = std::min(first, text.find(wide));
  }
  return first;
}

bool stands_for_a_value(std::string_view word) {
  constexpr std::array marks = {"-",    "--",   "?",       ".",    "na",    "n/a",
                                "n.a.", "n/d",  "n.d.",    "k.a.", "<na>",  "nil",
                                "null", "none", "missing", "true", "false", "undefined"};
  std::string lower(word);
  for (char& c : lower) {
    c = is_upper(c) ? static_cast<char>(c | ' ') : c;
  }
  return std::ranges::find(marks, lower) != marks.end();
}

std::string_view after_first_word(std::string_view text) {
  const std::string_view word = first_word(text);
  return {word.end(), text.end()};
}

/// Whether there is more in it than numbers and spreadsheets' errors.
bool has_prose(std::string_view text) {
  for (; !text.empty(); text = after_first_word(text)) {
    const std::string_view word = first_word(text);
    if (has_letter(word) && !word.starts_with('#') && !number_in(word)) {
      return true;
    }
  }
  return false;
}

}  // namespace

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

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of(digits) == npos;
}

bool has_letter(std::string_view text) {
  while (!text.empty() && !starts_with_letter(text)) {
    text.remove_prefix(1);
  }
  return !text.empty();
}

std::optional<Number> number_in(std::string_view cell) {
  // A comma with no decimals after it was meant as a separator.
  if (cell.ends_with(',')) {
    return std::nullopt;
  }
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

bool may_be_one_number(std::string_view text) {
  constexpr int most_marks = 6;  // As in 2^64.
  for (const std::string_view sign : {std::string_view("+"), {"-"}, minus_sign}) {
    text.remove_prefix(text.starts_with(sign) ? sign.size() : 0);
  }
  const std::size_t lead = std::min(text.find_first_not_of(digits), text.size());
  if (lead == 0 || lead == text.size()) {
    return lead > 0;
  }
  const char mark = text[lead];
  std::string_view rest = text.substr(lead);
  const auto starts_with_group = [&] {
    return rest.starts_with(mark) && std::min(rest.find_first_not_of(digits, 1), rest.size()) == 4;
  };
  const bool has_thousands = lead <= 3 && text.front() != '0' && starts_with_group();
  for (int marks = 0; has_thousands && marks < most_marks && starts_with_group(); ++marks) {
    rest.remove_prefix(4);
  }
  const bool has_decimals = rest.find_first_of(".,") == 0 && !(has_thousands && rest[0] == mark);
  if (has_decimals && rest.size() > 1) {
    rest.remove_prefix(std::min(rest.find_first_not_of(digits, 1), rest.size()));
  }
  return rest.empty() || (rest.find_first_of("eE") == 0 && rest.find_first_of(" .,") == npos);
}

bool is_run_of_hashes(std::string_view word) {
  return word.size() > 1 && word.find_first_not_of('#') == npos;
}

bool starts_with_error(std::string_view text, bool is_at_top) {
  const std::string_view word = first_word(text);
  const std::string_view name = word.substr(1);
  if (name.starts_with("N/") || name.ends_with('!') || name.ends_with('?')) {
    return true;
  }
  if (has_prose(after_first_word(text))) {
    return false;
  }
  // Each language has its own, so they are known by their form: one word, with a capital.
  const bool is_name = name.size() > 1 && starts_with_letter(name) && !is_lower(name.front()) &&
                       !(is_at_top && std::ranges::any_of(name, is_lower));
  return is_name || is_run_of_hashes(word) || (has_letter(name) && stands_for_a_value(name));
}

bool may_be_heading(std::string_view line) {
  const std::string_view word = first_word(trimmed(line));
  if (word.starts_with('#') || number_in(word) || stands_for_a_value(word)) {
    return false;
  }
  if (const std::size_t digit = find_digit(word); digit != npos) {
    const std::string_view start = word.substr(0, digit);
    // Not any letter, since a currency's sign is one in some 8-bit encoding.
    return std::ranges::any_of(start, [](char c) { return is_lower(c) || is_upper(c); }) ||
           (start.size() > 1 && has_letter(start));
  }
  const bool is_rule = word.size() >= 3 && word.find_first_not_of("-=_*+|~") == npos;
  return is_rule || has_prose(line);
}

bool is_damaged_number(std::string_view cell) {
  const std::size_t digit = cell.find_first_of(digits);
  if (digit == 0 || digit == npos || !is_digits(cell.substr(digit))) {
    return false;
  }
  const std::string_view start = trimmed(cell.substr(0, digit - 1));
  return cell.find_first_of(".,:", digit - 1) == digit - 1 && start.find(' ') == npos;
}

}  // namespace variate::cli
