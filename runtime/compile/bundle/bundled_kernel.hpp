#pragma once

#include <string>
#include <vector>

#include "variate/codegen/c_like/dialect.hpp"

namespace variate::runtime {

/// Machine code with all that it takes to call it, so that it depends on no printer.
struct BundledKernel {
  std::string name;
  std::string architecture;
  /// It is found by this, or else by its label.
  std::string ir_hash;
  std::string label;
  std::string interface;
  std::string entry_point;
  /// On a GPU, a letter for each of the entry point's parameters: 'a' for the next argument, and
  /// 's' for the size of the last. The CPU's all have one form.
  std::string slots;
  std::string binary;
};

/// Of the code alone, without the notes.
std::string ir_hash_of(const ir::Program& program);

/// The shape of its workgroup and its parameters, as text.
std::string interface_of(const ir::Program& program);

std::string to_letters(const std::vector<codegen::Slot>& slots);

/// Throws an Error unless they suit the program.
std::vector<codegen::Slot> slots_of(const BundledKernel& kernel, const ir::Program& program);

}  // namespace variate::runtime
