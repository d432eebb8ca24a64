#pragma once

#include "variate/distributions/fill/plan/plan.hpp"

namespace variate::sampling {

// Each of these completes the plan of an ordering, whose one step so far scores each entry. The
// scores go to scratch memory, and further steps write the numbers of the highest in `dtype`. A
// sample with a bad parameter, or with too few entries that may be taken, gets markers.

/// Sorts all the scores, with a few kernels that a bundle can hold. With `is_stable`, the earliest
/// of equal scores comes first, and otherwise their order is that of the sorting network.
void sort_entries(Plan& plan, DType dtype, bool is_stable);

/// Sorts only the highest scores, with `select`. The earliest of equal ones comes first.
void select_entries(Plan& plan, DType dtype);

}  // namespace variate::sampling
