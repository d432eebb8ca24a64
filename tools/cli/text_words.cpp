#include "tools/cli/text_words.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <string>

#include "tools/cli/numbers.hpp"

namespace variate::cli {
namespace {

/// Matching recurses for each character, so only the start of a long text is looked at.
bool matches(std::string_view text, const std::regex& pattern) {
  text = text.substr(0, 80);
  return std::regex_match(text.begin(), text.end(), pattern);
}

}  // namespace

bool has(std::string_view text, std::string_view any_of) {
  return text.find_first_of(any_of) != std::string_view::npos;
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; text.size() != before;) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\u00a0"}) {
      text.remove_prefix(text.starts_with(blank) ? blank.size() : 0);
      text.remove_suffix(text.ends_with(blank) ? blank.size() : 0);
    }
  }
  return text;
}

std::optional<Number> number_in(std::string_view cell) {
  const bool is_quoted = cell.size() > 2 && cell.front() == '\'' && cell.back() == '\'';
  std::string plain(is_quoted ? cell.substr(1, cell.size() - 2) : cell);
  if (const std::string_view minus = "\u2212"; plain.starts_with(minus)) {
    plain.replace(0, minus.size(), 1, '-');
  }
  std::ranges::replace(plain, ',', '.');
  const std::optional<Number> number = read_number(plain);
  const bool has_separator = cell.starts_with(',') || cell.ends_with(',');
  return number && !std::isnan(*number) && !has_separator ? number : std::nullopt;
}

bool is_number(std::string_view cell) {
  return number_in(cell).has_value();
}

bool shows_decimals(std::string_view text) {
  static const std::regex padded(R"(-?\d+,0\d+|-0,\d+)");
  return matches(trimmed(text), padded);
}

bool may_be_one_number(std::string_view text) {
  static const std::regex grouped(R"([-+]?[1-9]\d?\d?([ ,.])\d{3}(\1\d{3}){0,6}((?!\1)[.,]\d+)?)");
  return number_in(text) || matches(text, grouped);
}

bool is_label(std::string_view cell) {
  // A letter before any digit. The bytes left out start UTF-8's symbols and full-width digits.
  static const std::regex name(
      R"([^\d\x80-\xff]*([A-Za-z\xc0\xc1\xc3-\xe1\xe3-\xee\xf0-\xff]|\xc2[\xb5\xc0-\xff])[^]*)");
  static const std::regex date(R"((\d+[-:]\d+|\d\d?([./])\d\d?\2\d\d|\d{4}/\d|\d{4} ?Q\d).*)");
  static const std::regex stand_in(
      R"(\\n|#?n[./]?[ad]\.?|k\.a\.|<na>|[-+]?nan|nil|null|none|missing|undefined|unknown|tb[acd]|)"
      R"(true|false|o[.,]\d+|err ?:\d+|[a-z]{0,3}\$ ?-?\d.*|#\S*[!?])",
      std::regex::icase);
  static const std::regex spreadsheet_error("#[^a-z ]+");
  return (matches(cell, name) || matches(cell, date)) && !number_in(cell) &&
         !matches(cell, stand_in) && !matches(cell, spreadsheet_error);
}

bool is_rule(std::string_view line) {
  static const std::regex rule(R"([#%|+: ]*([-=_*~])\1\1[-=_*~|+: \t]*)");
  return matches(line, rule);
}

bool is_total(std::string_view cell) {
  static const std::regex total("((grand |sub)?totals?|sum|summe|gesamt):?", std::regex::icase);
  return matches(cell, total);
}

}  // namespace variate::cli
