#pragma once

#include "variate/distributions/params/param.hpp"

namespace variate {

/// If the parameter is an Array, calls `check` with the index of each vector's first entry. An
/// InputError from it gains the parameter's name and the vector's subscript.
void check_each_vector(std::string_view name, const Param& param,
                       const std::function<void(u64 start)>& check);

/// How many entries of the vector from `start` on are above `floor`.
u64 count_above(const Array& array, u64 start, Number floor);

/// Internal: the sum of the vector at `start`.
Number sum_of_vector(const Array& array, u64 start);

/// Internal: throws an InputError unless a mask that is given has a bit for each logit of a row.
void check_mask(const Param& logits, const Param& allowed);

/// Throws an InputError unless the dtype can hold the index of every entry of the parameter.
void require_entry_numbers(DType dtype, std::string_view name, const Param& param);

}  // namespace variate
