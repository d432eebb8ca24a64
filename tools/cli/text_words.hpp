#pragma once

#include <optional>
#include <string_view>

#include "variate/distributions/array.hpp"

namespace variate::cli {

bool has(std::string_view text, std::string_view any_of);
std::string_view trimmed(std::string_view text);
/// With a decimal point or a decimal comma. NaN is no number.
std::optional<Number> number_in(std::string_view cell);
bool is_number(std::string_view cell);
/// As in 0,05 and -0,5: nobody writes the whole numbers 05 and -0.
bool shows_decimals(std::string_view text);
/// Whether it would be a number if marks for thousands were allowed, as in 1,500.25 or 1 500.
bool may_be_one_number(std::string_view text);
/// A name or a date, and not what stands in a value's place, as NA, #REF!, 5 kg and R$3 do.
bool is_label(std::string_view cell);
/// As in ----- or |---|---|.
bool is_rule(std::string_view line);
/// The name of a row that sums the others.
bool is_total(std::string_view cell);

}  // namespace variate::cli
