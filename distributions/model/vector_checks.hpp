#pragma once

#include "variate/distributions/params/param.hpp"

namespace variate {

/// Calls `check(start)` with the place of the first entry of each vector of a parameter that is an
/// Array. To an InputError from it, it adds the name and which vector it was.
void check_each_vector(std::string_view name, const Param& param,
                       const std::function<void(u64 start)>& check);

/// How many entries of the vector from `start` on are above `floor`.
u64 count_above(const Array& array, u64 start, Number floor);

/// Throws an InputError unless the dtype holds the number of each entry of the parameter.
void require_entry_numbers(DType dtype, std::string_view name, const Param& param);

}  // namespace variate
