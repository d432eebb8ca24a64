#include "variate/ir/passes/diagnostics.hpp"

#include <algorithm>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/build/record.hpp"
#include "variate/ir/build/rewrite.hpp"

namespace variate::ir {
namespace {

bool is_index_check(const Instruction& instruction) {
  return instruction.op == Op::select && instruction.immediate == index_check;
}

/// Removes a buffer that is only stored to and counted in. It then looks full to the kernel.
SharedProgram without_buffer(const Program& program, Program header, std::size_t buffer) {
  header.parameters.erase(header.parameters.begin() + static_cast<std::ptrdiff_t>(buffer));
  if (header.grid_parameter > buffer) {
    --*header.grid_parameter;
  }
  const auto drop = [&](Instruction use,
                        std::span<const AnyValue> operands) -> std::optional<AnyValue> {
    const bool has_parameter =
        uses_buffer(use.op) || use.op == Op::argument || use.op == Op::buffer_size;
    if (!has_parameter || use.immediate < buffer) {
      return std::nullopt;
    }
    if (use.immediate-- > buffer) {
      return Builder::current(use.where).add(use, operands);
    }
    return use.op == Op::store ? AnyValue() : constant(use.type.scalar, log_words, use.where);
  };
  return std::make_shared<const Program>(rewrite(program, header, drop));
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
  header.error_parameter.reset();
  return without_buffer(*program, header, *flag);
}

SharedProgram without_log(const SharedProgram& program) {
  if (!program->log_parameter || program->error_parameter) {
    return program;
  }
  Program header = *program;
  header.log_parameter.reset();
  header.log_formats.clear();
  return without_buffer(*program, header, *program->log_parameter);
}

}  // namespace variate::ir
