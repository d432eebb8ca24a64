#pragma once

#include "variate/distributions/fill/walks/operands.hpp"

namespace variate::sampling {

// The walk of a distribution whose parameters are vectors: a team for each sample.

/// The entries that a sample draws for, which are padded so that lines of 4 line up.
inline u64 padded_entries(const Layout& layout) {
  return (layout.entries + 3) / 4 * 4;
}

Tuning complete_vectors(Tuning asked, const Signature& signature, Sample sample, DeviceKind device);

/// Traces the kernel, and returns the uses that it has parameters for. With no uses given, it only
/// finds them, in a kernel that is to be thrown away.
std::vector<ParamUse> trace_vectors(const Distribution& distribution, DType dtype,
                                    const Engine& engine, const Signature& signature,
                                    const std::optional<std::vector<ParamUse>>& uses);

/// It comes after the Operands' arguments, and returns the number of invocations.
u64 launch_vectors(Arguments& arguments, const Layout& box, const Signature& signature,
                   const Tuning& tuning);

}  // namespace variate::sampling
