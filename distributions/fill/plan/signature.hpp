#pragma once

#include "variate/distributions/fill/plan/layout.hpp"
#include "variate/runtime/algorithms/walks/box_walk.hpp"

namespace variate::sampling {

/// How a kernel goes through a layout.
enum class Pattern : u8 {
  flat,       // one contiguous run, with nothing to load
  rows,       // long contiguous runs, each with workgroups of its own
  scattered,  // an element at a time
  vectors,    // a whole sample at a time
  blocks,     // as a map would, for short rows and transposed outputs
};

struct ParamSource {
  enum class Kind : u8 { argument, array, tensor };

  Kind kind = Kind::argument;
  /// The dtype of a tensor.
  DType dtype = DType::f32;
  /// In the pattern `rows`: whether each element of a row has its own.
  bool varies_in_row = false;

  auto operator<=>(const ParamSource&) const = default;
};

/// How the walk that maps use serves a fill.
struct Blocks {
  /// Reorders the layout's axes as `form` has them, and returns that.
  runtime::WalkForm plan(Layout& layout) const;

  DeviceKind device;
  DType dtype;
  /// How many consecutive indices are best drawn together.
  int line;
  runtime::WalkForm form = {};

  auto operator<=>(const Blocks&) const = default;
};

/// The part of a layout that shapes a kernel's source. Sizes and strides are only arguments.
struct Signature {
  Pattern pattern = Pattern::flat;
  /// How many axes the kernel computes coordinates for.
  std::size_t rank = 0;
  bool has_device_keys = false;
  /// In the pattern `vectors`: whether a workgroup shares each sample.
  bool has_team = false;
  std::array<ParamSource, max_params> params = {};
  std::optional<Blocks> blocks = {};

  bool has_tensor() const;
  /// Whether the kernel needs that cursor's position.
  bool moves(std::size_t cursor) const;

  auto operator<=>(const Signature&) const = default;
};

/// Throws an InputError if the engine cannot serve the layout.
Signature signature_of(const Layout& layout, const Distribution& distribution, const Engine& engine,
                       DeviceKind device);

/// Changes the pattern to `blocks`, if that is faster. Its kernels depend on more of the layout, so
/// bundles and exports hold the others.
void try_blocks(Signature& signature, const Layout& layout, const Description& description,
                DType dtype, DeviceKind device, const FillOptions& options);

}  // namespace variate::sampling
