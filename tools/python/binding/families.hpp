#pragma once

#include "variate/distributions/model/distribution.hpp"

namespace variate::python {

/// The families that Python names by their places: the catalogue's, and then that of every Law.
std::span<const Family* const> families();
const Family& family_at(std::size_t place);

}  // namespace variate::python
