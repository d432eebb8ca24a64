#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "variate/distributions/params/array.hpp"
#include "variate/distributions/params/param.hpp"

namespace variate::cli {

// None of these depends on the locale. An InputError from one starts with `name`.

/// The parts between the separators, empty ones included. There is always at least one.
std::vector<std::string_view> split_at(char separator, std::string_view text);

/// An integer from 0 to 2^64 - 1: decimal, 0x, or like 1e8.
u64 parse_unsigned(std::string_view name, std::string_view text);

/// Decimal integers with an x between them.
std::vector<u64> parse_shape(std::string_view name, std::string_view text);

/// Exact for an integer whose magnitude is below 2^64, and otherwise the nearest double.
Number parse_number(std::string_view name, std::string_view text);

/// The same, but empty if the text is not a number.
std::optional<Number> read_number(std::string_view text);

/// Removes thousands separators where they are unambiguous, as in 1,250.5.
std::string without_grouping(std::string text);

/// Stores the numbers as doubles, or as 64-bit integers if doubles would round them. Throws an
/// InputError for integers that no one dtype holds exactly.
Array exact_array(std::span<const Number> numbers, const Shape& shape);

}  // namespace variate::cli
