#pragma once

#include "variate/distributions/samplers/vector/tokens/logit_row.hpp"

namespace variate::sampling {

/// Makes a categorical's sample under its filters, with its log probability if that is wanted. The
/// team must be of whole workgroups, whose size is a power of two.
void pick_filtered(const Categorical& params, const Row& row);

}  // namespace variate::sampling
