#pragma once

#include "variate/distributions/params/param.hpp"

namespace variate::sampling {

// Logits are ranked in f32, but only their differences matter. Where f32 would lose those, the
// vector's greatest entry, its offset, is subtracted first. The host and a kernel agree on which
// vectors need that, and on the result.

/// Subtracts its offset from each vector along the last axis.
Array offset_logits(const Array& logits);

/// Whether a tensor of that dtype can need an offset.
bool may_need_offset(DType dtype);

/// Calls its argument with each of the logits that this invocation is to look at.
using EachLogit = std::function<void(const std::function<void(Value<double>)>&)>;

/// The offset of a vector, in a kernel. `greatest` reduces over the invocations that share it.
Value<double> logit_offset(const EachLogit& each_logit,
                           const std::function<Value<double>(Value<double>)>& greatest);

}  // namespace variate::sampling
