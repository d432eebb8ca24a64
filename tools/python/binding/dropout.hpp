#pragma once

#include "variate/distributions/keys/device_keys.hpp"

namespace variate::python {

/// y = x / keep where a fill of Bernoulli{keep} with that key is true, and 0 elsewhere. Both are
/// contiguous floats of one dtype and size.
void dropout(const AnyTensor& x, const AnyTensor& y, double keep, Key key);
void dropout(const AnyTensor& x, const AnyTensor& y, double keep, const DeviceKeys& key);

}  // namespace variate::python
