#pragma once

#include "variate/codegen/c_like/dialect.hpp"
#include "variate/codegen/c_like/writer.hpp"

namespace variate::codegen {

/// Writes a function: its head, and its body in braces.
void write_function(const std::string& head, std::span<const std::string> prologue,
                    const ir::Program& program, const ir::Function& function, Scope scope,
                    const Dialect& dialect, Writer& out);

}  // namespace variate::codegen
