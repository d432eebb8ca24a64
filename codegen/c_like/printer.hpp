#pragma once

#include <string>
#include <vector>

#include "variate/codegen/c_like/dialect.hpp"

namespace variate::codegen {

/// A source file, and how to call the kernel in it.
struct KernelSource {
  std::string text;
  std::string entry_point;
  /// The program's parameters in order, each buffer followed by its size if the kernel reads that.
  std::vector<Slot> slots;
};

KernelSource print_c_like(const ir::Program& program, const Dialect& dialect, ir::Tags tags);

/// Source with no kernel, for a user to include. It offers the functions `entries`, and
/// hides all others behind the program's name. Throws an InputError if a name is not available.
std::string print_c_like_functions(const ir::Program& program, std::span<const std::string> entries,
                                   const Dialect& dialect);

}  // namespace variate::codegen
