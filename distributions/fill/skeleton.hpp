#pragma once

#include "variate/distributions/fill/line_sampler.hpp"
#include "variate/distributions/fill/tuning.hpp"

namespace variate::sampling {

/// The body of every fill kernel. It declares the parameters (out, seed, stream, first), and then
/// one for each of the sampler's uses.
///
/// Lines start at multiples of the line size in the whole array, wherever `first` is, so that they
/// line up with the engine's blocks. A workgroup makes a tile of lines, a row in each turn, in
/// which neighbouring invocations store neighbouring lines.
void fill_skeleton(const LineSampler& sampler, const Tuning& tuning);

/// How many invocations fill `size` elements from `first` on.
u64 fill_invocations(const Tuning& tuning, u64 first, u64 size);

}  // namespace variate::sampling
