#pragma once

#include <string>
#include <vector>

#include "variate/codegen/c_like/dialect.hpp"
#include "variate/codegen/c_like/writer.hpp"
#include "variate/codegen/names.hpp"

namespace variate::codegen {

/// The identifiers of all that a body can refer to, each list in the order of the IR's.
struct Scope {
  Names names;
  std::vector<std::string> tables;
  std::vector<std::string> functions;
  std::vector<std::string> inputs;
  std::vector<Array> parameters;  ///< A scalar has only its name.
  std::vector<Array> shared;
  std::vector<std::string> buffer_sizes;
};

/// Writes the statements between a function's braces.
void write_body(const ir::Program& program, const ir::Function& function, Scope scope,
                const Dialect& dialect, Writer& out);

}  // namespace variate::codegen
