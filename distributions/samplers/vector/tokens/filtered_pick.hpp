#pragma once

#include "variate/distributions/samplers/vector/tokens/race.hpp"

namespace variate::sampling {

struct Filters {
  const Param& top_k;
  const Param& top_p;
  const Param& min_p;
};

/// Makes a categorical's sample under its filters, with its log probability if that is wanted. The
/// team must be of whole workgroups, whose size is a power of two.
void pick_filtered(const LogitRow& logits, const Heat& heat, const Filters& filters);

}  // namespace variate::sampling
