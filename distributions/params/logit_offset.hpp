#pragma once

#include "variate/distributions/params/param.hpp"

namespace variate::sampling {

// Logits are ranked in f32, but only their differences count. So a vector whose differences f32
// would spoil has its greatest entry subtracted first. The host and a kernel agree on which those
// are, and on the result.

/// Each vector along the last axis, less its offset.
Array offset_logits(const Array& logits);

/// Whether a tensor of that dtype can need an offset.
bool may_need_offset(DType dtype);

/// Calls its argument with each of the logits that this invocation is to look at.
using EachLogit = std::function<void(const std::function<void(Value<double>)>&)>;

/// The offset of a vector, in a kernel. `greatest` reduces over the invocations that share it.
Value<double> logit_offset(const EachLogit& each_logit,
                           const std::function<Value<double>(Value<double>)>& greatest);

}  // namespace variate::sampling
