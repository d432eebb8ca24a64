#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// How a value differs among invocations that run together, which are called lanes here.
///
/// Unless it is varying, lane k holds `first + k * stride` with wrapping. It is uniform if the
/// stride is 0, and affine otherwise. Only `DivergenceRules::refine` can make a value affine.
struct Pattern {
  bool is_varying = false;
  u64 stride = 0;
  /// How many low bits of `first` are known to be zero. This is what rules out wrapping.
  int zeros = 0;

  bool is_uniform() const { return !is_varying && stride == 0; }
  bool operator==(const Pattern&) const = default;
};

inline constexpr Pattern varying{.is_varying = true};

/// What a client knows beyond the opcode table.
struct DivergenceRules {
  /// A value's pattern, given those found so far, or nothing to go by its opcode's `varies`.
  std::function<std::optional<Pattern>(ValueId, std::span<const Pattern>)> refine;
  /// Whether a local that a divergent loop writes can stay uniform if nothing reads it afterwards.
  bool ignores_departed_lanes = false;
};

/// Each member has an entry for each instruction.
struct Divergence {
  /// The pattern of a value, or of everything that a local holds.
  std::vector<Pattern> patterns;
  /// Whether it is a break that some lanes may take without the others, the loop that such a break
  /// leaves, or an `if` between the two.
  std::vector<bool> drops_lanes;
  /// The innermost branch or loop around it at which lanes may diverge.
  std::vector<std::optional<ValueId>> diverged_at;
};

/// Finds what may differ among lanes. The kernel's instructions are numbered in program order.
Divergence analyse_divergence(const Function& kernel, const DivergenceRules& rules);

}  // namespace variate::ir
