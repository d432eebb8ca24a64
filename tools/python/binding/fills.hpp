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

/// Whether the output is the caller's, which an error must leave unchanged, or newly allocated.
enum class OutputKind : u8 { callers, fresh };

/// The fill of a call from Python. On the CPU it throws at once for a bad element of a tensor,
/// unless there is a status.
void fill_output(OutputKind kind, const AnyKey& key, const AnyTensor& out,
                 const Distribution& distribution, const FillOptions& options);

}  // namespace variate::python
