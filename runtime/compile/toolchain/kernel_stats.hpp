#pragma once

#include <string>

#include "variate/ir/core/type.hpp"

namespace variate {

/// What a compiler made of a kernel.
struct KernelStats {
  /// The compiler's name and version.
  std::string compiler;
  std::string architecture;
  /// On a GPU, the registers of one invocation. On the CPU, the vector registers that the code
  /// uses.
  u64 registers = 0;
  /// The bytes that instructions spill from registers to the stack, summed over the instructions.
  u64 spill_bytes = 0;
  /// The size of the machine code.
  u64 code_bytes = 0;
};

}  // namespace variate
