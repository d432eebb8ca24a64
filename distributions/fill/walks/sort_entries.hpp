#pragma once

#include "variate/distributions/fill/plan/plan.hpp"

namespace variate::sampling {

/// Completes the plan of an ordering, whose one step so far scores each entry. The scores go to
/// scratch memory, and further steps sort them and write the numbers of the highest in `dtype`. A
/// sample with a bad parameter, or with too few entries that may be taken, gets markers.
void sort_entries(Plan& plan, DType dtype);

}  // namespace variate::sampling
