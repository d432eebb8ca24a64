#pragma once

#include <span>
#include <vector>

#include "variate/ir/core/program.hpp"

namespace variate::codegen {

/// Lengths of printed text, in characters.
struct Widths {
  /// The length of an instruction's text without its operands.
  std::size_t own = 0;
  std::size_t name = 0;
};

/// For each instruction, whether its value is written out where it is used, and not declared.
///
/// Leaves always are. Any other value is declared if it has a name, if it would be computed twice
/// or in each iteration of a loop and is not trivial, if it would make an expression too long, or
/// if it reads something that may be written before its last use.
std::vector<bool> choose_inlined(const ir::Function& function, std::span<const Widths> widths);

}  // namespace variate::codegen
