#pragma once

#include "variate/codegen/c_like/printer.hpp"
#include "variate/codegen/wgsl/interface.hpp"

/// Both take a program that has been lowered to words. `caveat` is for the header.
namespace variate::codegen::wgsl {

KernelSource print(const ir::Program& program, const Interface& interface, std::string caveat,
                   ir::Tags tags);

std::string print_functions(const ir::Program& program, std::span<const std::string> entries,
                            std::string caveat);

}  // namespace variate::codegen::wgsl
