#pragma once

#include "variate/codegen/spirv/resources.hpp"
#include "variate/ir/text/listing.hpp"

namespace variate::codegen::spirv {

/// What the functions of one shader have in common.
struct Context {
  const ir::Program& program;
  Module& module;
  const Resources& resources;
  /// The ids of the program's functions.
  std::vector<Id> functions;
  ir::Tags tags = ir::Tags::off;
};

/// One of a lowered program's functions, or its kernel, from OpFunction to OpFunctionEnd.
std::string print_function(const Context& context, const ir::Function& function, const Id& id);

}  // namespace variate::codegen::spirv
