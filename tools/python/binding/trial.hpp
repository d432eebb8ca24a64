#pragma once

#include <functional>

#include "variate/runtime/core/tensor.hpp"

namespace variate::python {

/// Lets `write` fill a row-major temporary, and copies that to `out`, which is on the CPU. So
/// `write` may read what `out` holds, and an error leaves it as it was.
void write_after_trial(const AnyTensor& out, const std::function<void(const AnyTensor&)>& write);

}  // namespace variate::python
