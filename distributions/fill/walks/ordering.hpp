#pragma once

#include "variate/distributions/fill/plan/fill_call.hpp"
#include "variate/distributions/fill/plan/layout.hpp"

namespace variate::sampling {

/// An entry whose first parameter is 0 is never taken. Throws an InputError if that is an Array,
/// and leaves a sample too few.
void check_enough_entries(const Distribution& distribution, const Layout& layout);

/// Compiles all that `write_ordering` launches for a box of that layout.
void prepare_ordering(const Device& device, DType dtype, const Layout& layout);

/// For each sample of the box, writes to the output the numbers of the entries that score highest,
/// in order. `scores` holds a row for each sample, and is sorted in place. A sample with a bad
/// parameter, or with too few entries that may be taken, gets markers.
void write_ordering(const Buffer<u64>& scores, const Layout& box, const FillCall& call);

}  // namespace variate::sampling
