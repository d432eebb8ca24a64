#pragma once

#include "variate/distributions/fill/line_sampler.hpp"
#include "variate/distributions/fill/tuning.hpp"

namespace variate::sampling {

/// The body of every fill kernel. It declares the parameters (out, seed, stream, first), and then
/// one for each of the sampler's uses.
///
/// A workgroup makes one tile of the whole array. Tiles start at multiples of their size wherever
/// `first` is, so lines line up with the engine's blocks. Only the first and the last tile can be
/// ragged, and all others run without a single guard.
void fill_skeleton(const LineSampler& sampler, const Tuning& tuning);

/// How many invocations fill `size` elements from `first` on.
u64 fill_invocations(const Tuning& tuning, u64 first, u64 size);

}  // namespace variate::sampling
