#pragma once

#include "variate/distributions/fill/plan/plan.hpp"
#include "variate/distributions/fill/walks/skeleton.hpp"

namespace variate::sampling {

/// An order in which a kernel visits the elements of a fill of scalars. It changes no value.
struct Walk {
  /// Fills in the tuning's zeros, and adjusts it to what the walk can do.
  Tuning (*complete)(Tuning asked, const LineSampler& sampler, DeviceKind device);
  Schedule (*trace)(const Skeleton& skeleton);
  /// For a flat fill: a comment for the generated source that says how to launch it.
  std::string (*launch_rule)(const Tuning& tuning) = nullptr;
};

// For flat fills, one for each order of Traversal.

/// A workgroup computes one tile of the whole array. Tiles start at multiples of their size,
/// whatever `first` is, so lines align with the engine's blocks. Only the first and the last tile
/// can be partial, and all others need no bounds checks.
extern const Walk tile_walk;

/// An invocation jumps ahead once, and then computes one long run of consecutive values.
extern const Walk run_walk;

/// A workgroup is one of mtgp32's generators, which can only go forward.
extern const Walk mtgp32_walk;

/// An invocation stays in one dimension and strides by a power of two points.
extern const Walk band_walk;

// For fills that are not flat, in boxes of fewer than 2^31 elements.

/// A workgroup stays in one row, so the row's key and fixed parameters cost what scalars do. The
/// middle of a row is computed in lines that align with the engine's blocks, and its ends singly.
extern const Walk row_walk;

/// Each element is located, loaded and drawn by itself.
extern const Walk scattered_walk;

/// Each invocation draws one line of consecutive indices, wherever their elements lie.
extern const Walk block_walk;

const Walk& walk_for(Pattern pattern, const Engine& engine);

}  // namespace variate::sampling
