#pragma once

#include "variate/distributions/fill/plan/signature.hpp"

namespace variate::sampling {

/// Changes a general signature to the fastest for this layout on this device. No value changes.
void specialize(Signature& signature, const Layout& layout, const Distribution& distribution,
                DType dtype, const runtime::Backend& backend, const FillOptions& options);

/// How many workgroups form the crew of each sample.
u32 crew_size(const Layout& layout, int multiprocessors);

/// More would spend longer in their meetings than they save.
inline constexpr u64 largest_crew = 32;
/// A sum over a crew has 56 bits, which the masses of a longer row might overflow.
inline constexpr u64 longest_crew_row = 1 << 24;
inline constexpr int crew_workgroup_size = 256;

}  // namespace variate::sampling
