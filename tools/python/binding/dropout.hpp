#pragma once

#include "tools/python/binding/fills.hpp"

// This needs nothing of Python, so the benchmark compiles it too.
namespace variate::python {

/// y = x / keep where a fill of Bernoulli{keep} with that key is true, and 0 elsewhere. Both are
/// contiguous floats of one dtype and size. Returns the tuning that it used.
Tuning dropout(const AnyTensor& x, const AnyTensor& y, double keep, const AnyKey& key);

}  // namespace variate::python
