#pragma once

#include <memory>
#include <string>
#include <vector>

#include "variate/codegen/c_like/dialect.hpp"
#include "variate/runtime/compile/cache/cache.hpp"

namespace variate::runtime {

/// A compiled kernel, as a device loads it.
struct MachineCode {
  Binary binary;
  std::string entry_point;
  /// The entry point's parameters on a GPU. Every CPU kernel is a codegen::llvm::KernelFunction.
  std::vector<codegen::Slot> slots = {};
};

/// A kernel as a bundle stores it. It holds all that a launch needs, so later printers may change.
struct BundledKernel {
  std::string name;
  std::string architecture;
  /// A program finds its kernel by this hash, or else by its label.
  std::string ir_hash;
  std::string label;
  /// The workgroup's shape and the parameters, as text.
  std::string interface;
  std::string entry_point;
  /// On a GPU, a letter for each of the entry point's parameters: 'a' for the next argument, and
  /// 's' for the size of the previous one. It is empty on the CPU.
  std::string slots;
  std::string binary;
};

using BundledKernels = std::vector<std::shared_ptr<const BundledKernel>>;

BundledKernel to_bundled(const ir::Program& program, std::string_view architecture,
                         const MachineCode& code);

/// The reverse. Throws an Error unless the kernel takes the program's arguments.
MachineCode code_of(const std::shared_ptr<const BundledKernel>& kernel, const ir::Program& program);

/// A hash of the program's code, which ignores its notes.
std::string ir_hash_of(const ir::Program& program);

}  // namespace variate::runtime
