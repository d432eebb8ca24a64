#pragma once

#include <variant>

#include "variate/distributions/fill/fill.hpp"

namespace variate::python {

using AnyKey = std::variant<Key, DeviceKeys>;

void fill_by(const AnyKey& key, const AnyTensor& out, const Distribution& distribution,
             const FillOptions& options);

/// For the CPU. A bad element of a tensor is found only by the kernel, which has finished there on
/// return. So this throws the error at once, to the calling thread.
void fill_or_throw(const AnyKey& key, const AnyTensor& out, const Distribution& distribution,
                   FillOptions options);

/// The same by way of a temporary, so an error leaves `out` as it was, and a parameter may share
/// its memory.
void fill_all_or_nothing(const AnyKey& key, const AnyTensor& out, const Distribution& distribution,
                         const FillOptions& options);

}  // namespace variate::python
