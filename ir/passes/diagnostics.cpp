#include "variate/ir/passes/diagnostics.hpp"

#include <algorithm>

#include "variate/ir/build/rewrite.hpp"

namespace variate::ir {
namespace {

bool is_index_check(const Instruction& instruction) {
  return instruction.op == Op::select && instruction.immediate == index_check;
}

}  // namespace

SharedProgram without_index_checks(const SharedProgram& program) {
  if (std::ranges::none_of(program->kernel.instructions, is_index_check)) {
    return program;
  }
  const auto trust = [](const Instruction& instruction, std::span<const AnyValue> operands) {
    return is_index_check(instruction) ? std::optional(operands[1]) : std::nullopt;
  };
  return std::make_shared<const Program>(rewrite(*program, trust));
}

SharedProgram without_error_flag(const SharedProgram& program) {
  const std::optional<std::size_t> flag = program->error_parameter;
  // A checked kernel has its report after it, and needs a Device anyway.
  if (!flag || *flag + 1 != program->parameters.size()) {
    return program;
  }
  Program header = *program;
  header.parameters.pop_back();
  header.error_parameter.reset();
  const auto drop = [&](const Instruction& instruction, std::span<const AnyValue> /*operands*/) {
    const bool raises = instruction.op == Op::store && instruction.immediate == flag;
    return raises ? std::optional(AnyValue()) : std::nullopt;
  };
  return std::make_shared<const Program>(rewrite(*program, header, drop));
}

}  // namespace variate::ir
