#pragma once

#include "variate/distributions/model/distribution.hpp"

namespace variate::python {

/// The families that Python names by their places: the catalogue's, and then that of every Law.
std::span<const Family* const> families();
/// Those that were added have the places after them.
const Family& family_at(std::size_t place);
/// It must live for good, since plans are cached by its address. Returns its place.
std::size_t add_family(const Family& family);

}  // namespace variate::python
