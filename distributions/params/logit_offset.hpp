#pragma once

#include "variate/distributions/model/row.hpp"

namespace variate::sampling {

// Logits are ranked in f32, but only their differences count. So a vector whose differences f32
// would spoil has its greatest entry subtracted first. The host and a kernel agree on which those
// are, and on the result.

/// Each vector along the last axis, less its offset.
Array offset_logits(const Array& logits);

/// Whether a tensor of that dtype can need an offset.
bool may_need_offset(DType dtype);

/// The offset of a row. `entry` loads one of its logits, and `greatest` takes the greatest of the
/// team's values.
Value<double> logit_offset(const Row& row, const std::function<Value<double>(Value<u32>)>& entry,
                           const std::function<Value<double>(Value<double>)>& greatest);

}  // namespace variate::sampling
