#pragma once

#include "variate/distributions/fill/walks/operands.hpp"

namespace variate::sampling {

// The walks of fills that are not flat. Each `launch` comes after the Operands' arguments, for a
// box of fewer than 2^31 elements, and returns the number of invocations.

/// A row's key and fixed parameters are the same for a whole workgroup, so they cost what scalars
/// do. Its middle is made in lines that line up with the engine's blocks, and its ends singly.
void trace_rows(const LineSampler& sampler, const Operands& operands, const Tuning& tuning);
u64 launch_rows(Arguments& arguments, const Layout& box, const Tuning& tuning);

/// Each element is located, loaded and drawn by itself.
Tuning complete_scattered(Tuning asked, DeviceKind device);
void trace_scattered(const LineSampler& sampler, const Operands& operands, const Tuning& tuning);
u64 launch_scattered(Arguments& arguments, const Layout& box, const Tuning& tuning,
                     const FillCall& call);

}  // namespace variate::sampling
