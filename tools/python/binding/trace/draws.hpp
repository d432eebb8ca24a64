#pragma once

#include <nanobind/nanobind.h>

#include "variate/distributions/model/distribution.hpp"

namespace variate::python {

/// `params` has an item for each parameter: a handle, anything that a fill takes, or None.
Distribution traced_distribution(std::size_t family, const nanobind::tuple& params);

}  // namespace variate::python
