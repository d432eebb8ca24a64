#pragma once

#include <vector>

#include "variate/ir/core/program.hpp"

namespace variate::codegen::llvm {

/// How a value differs among the lanes that run together.
///
/// Unless it is varying, lane k holds `first + k * stride` with wrapping, and only the scalar
/// `first` is computed. It is uniform if the stride is 0, and affine otherwise. Only scalar
/// integers can be affine.
struct Pattern {
  bool is_varying = false;
  u64 stride = 0;
  /// How many low bits of `first` are known to be zero. This is what rules out wrapping.
  int zeros = 0;

  bool is_uniform() const { return !is_varying && stride == 0; }
  bool operator==(const Pattern&) const = default;
};

/// Both have an entry for each instruction.
struct Uniformity {
  /// Of a value, or of all that a local holds.
  std::vector<Pattern> patterns;
  /// Whether it is a break that some lanes may take without the others, the loop that such a break
  /// leaves, or an `if` between the two.
  std::vector<bool> drops_lanes;
};

/// For a kernel with no calls, run `lanes` invocations at a time.
Uniformity analyse_uniformity(const ir::Function& kernel, int lanes);

}  // namespace variate::codegen::llvm
