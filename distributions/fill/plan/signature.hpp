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
  /// An Array is converted ahead, unless it is `borrowed`: the CPU then reads it in place, and a
  /// GPU from a copy that is made for the call.
  enum class Kind : u8 { argument, array, tensor, borrowed };

  /// Whether the kernel converts its elements.
  bool is_raw() const { return kind == Kind::tensor || kind == Kind::borrowed; }

  Kind kind = Kind::argument;
  /// The dtype of raw elements.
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

/// How the work on vectors is divided.
enum class Division : u8 {
  samples,    // a team makes each sample, in one kernel
  crews,      // several workgroups form the team of a pick
  terms,      // three kernels draw a Dirichlet's terms, add them up, and divide
  product,    // a multivariate normal is a product of tiles
  selection,  // the entries of a choice are scored singly, and the highest selected
  stages,     // each of a sampler's Stages is a kernel
};

/// What a kernel that is compiled for one device may depend on beyond its label. Bundles and
/// exports hold the general form, which has these defaults.
struct Specialization {
  std::optional<Blocks> blocks = {};
  /// Whether the number of lines for each invocation is an argument, so that a small fill has few.
  bool is_elastic = false;
  /// Whether a light sampler should make only one line in each invocation. Where lines are stored a
  /// word at a time, that doubles a large fill's speed.
  bool prefers_one_line = false;
  /// Whether each workgroup copies the cells of a law's table to shared memory.
  bool stages_table = false;
  Division division = Division::samples;
  /// Whether each vector's entries are contiguous.
  bool has_dense_entries = false;
  /// Whether there are too few samples to fill a tile of them.
  bool has_few_samples = false;
  /// The team's size, or for a product the width of a tile. It is 0 for the usual one.
  int width = 0;
  /// The number of entries, if it is compiled in. The output then holds whole samples.
  int length = 0;
  /// Those of the device, for crews.
  int multiprocessors = 0;

  auto operator<=>(const Specialization&) const = default;
};

/// The part of a layout that shapes a kernel's source. Sizes and strides are only arguments.
struct Signature {
  Pattern pattern = Pattern::flat;
  /// How many axes the kernel computes coordinates for.
  std::size_t rank = 0;
  bool has_device_keys = false;
  /// In the pattern `vectors`: whether a workgroup shares each sample.
  bool has_team = false;
  bool has_log_prob = false;
  /// The host does not look for rows in which a mask allows nothing.
  bool has_mask = false;
  std::array<ParamSource, max_params> params = {};
  Specialization special = {};

  bool is_general() const;
  bool may_find_problems() const;
  /// Whether the kernel needs that cursor's position.
  bool moves(std::size_t cursor) const;

  auto operator<=>(const Signature&) const = default;
};

/// Throws an InputError if the engine cannot serve the layout.
Signature signature_of(const Layout& layout, const Distribution& distribution, const Engine& engine,
                       DeviceKind device);

/// Whether it is a pick that goes through its row several times, which always takes a team.
bool is_filtered(const Signature& signature, const Distribution& distribution);

}  // namespace variate::sampling
