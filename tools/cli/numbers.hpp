#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "variate/distributions/params/param.hpp"

namespace variate::cli {

// None of these depends on the locale. An InputError from one starts with `name`.

/// A whole number below 2^64: decimal, 0x, or like 1e8.
u64 parse_whole(std::string_view name, std::string_view text);

/// Decimal whole numbers with an x between them.
std::vector<u64> parse_shape(std::string_view name, std::string_view text);

/// Exact for a whole number whose magnitude is below 2^64, and otherwise the nearest double.
Number parse_number(std::string_view name, std::string_view text);

/// The same, for text that need not be a number.
std::optional<Number> read_number(std::string_view text);

/// Removes the marks for thousands from a number where they can be nothing else, as in 1,250.5.
std::string without_grouping(std::string text);

}  // namespace variate::cli
