#include "tools/cli/input/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <regex>

#include <fmt/core.h>

#include "variate/ir/support/error.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::cli {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == npos;
}

std::optional<u64> read_digits(std::string_view text, int base) {
  u64 value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// Removes a sign, and says whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) {
    text.remove_prefix(1);
  }
  return is_negative;
}

/// digits * 10^exponent, kept exactly, with no zero at either end of the digits.
struct Decimal {
  std::string digits;
  i64 exponent = 0;

  bool is_integer() const { return digits.empty() || exponent >= 0; }
  bool is_below_one() const { return std::ssize(digits) + exponent <= 0; }

  std::optional<u64> to_unsigned() const {
    if (digits.empty()) {
      return 0;
    }
    if (exponent < 0 || exponent > std::numeric_limits<u64>::digits10) {
      return std::nullopt;
    }
    return read_digits(digits + std::string(exponent, '0'), 10);
  }
};

std::optional<i64> read_exponent(std::string_view text) {
  constexpr u64 beyond_any_number = u64{1} << 40;
  const bool is_negative = take_sign(text);
  if (!is_digits(text)) {
    return std::nullopt;
  }
  const u64 exact = read_digits(text, 10).value_or(beyond_any_number);
  const i64 magnitude = static_cast<i64>(std::min(exact, beyond_any_number));
  return is_negative ? -magnitude : magnitude;
}

/// Reads "12", "1.5" or "2.5e6", with no sign.
std::optional<Decimal> read_decimal(std::string_view text) {
  const std::size_t mark = text.find_first_of("eE");
  const std::optional<i64> exponent = mark == npos ? 0 : read_exponent(text.substr(mark + 1));
  Decimal number{std::string(text.substr(0, mark)), exponent.value_or(0)};
  if (const std::size_t point = number.digits.find('.'); point != npos) {
    number.digits.erase(point, 1);
    number.exponent -= static_cast<i64>(number.digits.size() - point);
  }
  if (!exponent || !is_digits(number.digits)) {
    return std::nullopt;
  }
  number.digits.erase(0, number.digits.find_first_not_of('0'));
  while (number.digits.ends_with('0')) {
    number.digits.pop_back();
    ++number.exponent;
  }
  return number;
}

std::optional<u64> read_unsigned(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) {
    return read_digits(text.substr(2), 16);
  }
  const std::optional<Decimal> number = read_decimal(text);
  return number ? number->to_unsigned() : std::nullopt;
}

std::optional<double> read_double(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (text.starts_with('-') || error == std::errc::invalid_argument || end != text.end()) {
    return std::nullopt;
  }
  if (error == std::errc::result_out_of_range) {
    return read_decimal(text).value().is_below_one() ? 0 : std::numeric_limits<double>::infinity();
  }
  return value;
}

u64 parse_axis(std::string_view name, std::string_view axis, std::string_view shape) {
  const std::optional<Decimal> number = read_decimal(axis);
  if (!number || !number->is_integer()) {
    throw InputError(
        fmt::format("{} must be whole numbers from 0, as in 1000, 1e8 or 64x128, not {}", name,
                    in_quotes(shape)));
  }
  const std::optional<u64> length = number->to_unsigned();
  if (!length) {
    throw InputError(fmt::format("{} {} overflows 64 bits; ask for fewer values", name, axis));
  }
  return *length;
}

template <class T>
Array array_of(std::span<const Number> numbers, const Shape& shape) {
  return {std::vector<T>(numbers.begin(), numbers.end()), shape};
}

}  // namespace

std::vector<std::string_view> split_at(char separator, std::string_view text) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + 1) {
    parts.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return parts;
}

u64 parse_unsigned(std::string_view name, std::string_view text) {
  if (const std::optional<u64> value = read_unsigned(text)) {
    return *value;
  }
  throw InputError(
      fmt::format("{} must be a whole number from 0 to 2^64 - 1, decimal or 0x, not {}", name,
                  in_quotes(text)));
}

std::vector<u64> parse_shape(std::string_view name, std::string_view text) {
  std::vector<u64> shape;
  for (const std::string_view axis : split_at('x', text)) {
    shape.push_back(parse_axis(name, axis, text));
  }
  return shape;
}

std::optional<Number> read_number(std::string_view text) {
  std::string_view magnitude = text;
  const Number sign = take_sign(magnitude) ? -1 : 1;
  if (const std::optional<u64> whole = read_unsigned(magnitude)) {
    return sign * static_cast<Number>(*whole);
  }
  if (const std::optional<double> real = read_double(magnitude)) {
    return sign * *real;
  }
  return std::nullopt;
}

std::string without_grouping(std::string text) {
  // Each alternative captures its thousands separator in a group of its own.
  static const std::regex grouped(
      R"([-+]?[1-9]\d?\d?(?:(?:(,)\d{3})+(?:,\d{3}|\.\d+)|(?:(\.)\d{3})+,\d+|)"
      R"((?:('|\xc2?\xa0|\xe2\x80\xaf)\d{3})+(?:[.,]\d+)?))");
  // The regular expression is slow, so most cells are ruled out first.
  std::smatch match;
  if (text.size() > 40 || text.find_first_of(",'\xa0\xaf") == npos ||
      !std::regex_match(text, match, grouped)) {
    return text;
  }
  const std::string mark = match.str(1) + match.str(2) + match.str(3);
  for (std::size_t at = text.find(mark); at != npos; at = text.find(mark)) {
    text.erase(at, mark.size());
  }
  return text;
}

Number parse_number(std::string_view name, std::string_view text) {
  if (const std::optional<Number> number = read_number(text)) {
    return *number;
  }
  throw InputError(
      fmt::format("{} must be a number, as in 2, -0.5 or 1e-3, not {}", name, in_quotes(text)));
}

Array exact_array(std::span<const Number> numbers, const Shape& shape) {
  const auto all = [&](auto predicate) { return std::ranges::all_of(numbers, predicate); };
  const bool are_integers =
      all([](Number x) { return std::abs(x) <= 0x1p64 && x == std::trunc(x); });
  if (!are_integers || all([](Number x) { return x == static_cast<double>(x); })) {
    return array_of<double>(numbers, shape);
  }
  if (all([](Number x) { return x >= -0x1p63 && x < 0x1p63; })) {
    return array_of<i64>(numbers, shape);
  }
  if (all([](Number x) { return x >= 0 && x < 0x1p64; })) {
    return array_of<u64>(numbers, shape);
  }
  throw InputError(
      "neither i64, u64 nor f64 holds all of its whole numbers exactly; keep them within one of "
      "those");
}

}  // namespace variate::cli
