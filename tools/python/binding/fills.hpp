#pragma once

#include <variant>

#include "variate/distributions/fill/fill.hpp"

namespace variate::python {

using AnyKey = std::variant<Key, DeviceKeys>;

void fill_by(const AnyKey& key, const AnyTensor& out, const Distribution& distribution,
             const FillOptions& options);

/// Only a kernel reads a tensor, and it finds a bad element while it writes. A guest's work on the
/// CPU is done on return, so there it can be thrown, and to the thread that asked.
void fill_or_throw(const AnyKey& key, const AnyTensor& out, const Distribution& distribution,
                   FillOptions options);

}  // namespace variate::python
