#pragma once

#include <optional>
#include <string_view>

#include "variate/distributions/param.hpp"

namespace variate::cli {

// What a piece of a text file is: a number, words, or something that stands in a number's place.

std::string_view trimmed(std::string_view text);
/// Up to a blank, a separator or a quote.
std::string_view first_word(std::string_view text);
bool is_digits(std::string_view text);
/// Of any script, in UTF-8 or an 8-bit encoding.
bool has_letter(std::string_view text);

/// The number in a cell, with a decimal point or a decimal comma.
std::optional<Number> number_in(std::string_view cell);

/// Whether it would be a number if marks for thousands were allowed, as in 1,500.25 or 1 500,25.
bool may_be_one_number(std::string_view text);

/// As in ####, which is a spreadsheet's number in too narrow a column, or a rule.
bool is_run_of_hashes(std::string_view word);

/// Whether `text`, from a # to the end of its line, starts with a cell such as #N/D or #DIV/0! and
/// is no comment. At the top of a file, #Price is a comment.
bool starts_with_error(std::string_view text, bool is_at_top);

/// Whether a line may be a title, a header or a rule under one. It then starts with no number,
/// mistyped or not, and with no mark for a missing one.
bool may_be_heading(std::string_view line);

/// As in O.5 or Err:502, which start as a name does and end as a number does.
bool is_damaged_number(std::string_view cell);

}  // namespace variate::cli
