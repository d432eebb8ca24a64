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

/// Source with no kernel, to include in someone else's. It offers the functions whose names start
/// with the program's, which must be an identifier, and keeps all other names out of the way.
std::string print_c_like_functions(const ir::Program& program, const Dialect& dialect);

}  // namespace variate::codegen
