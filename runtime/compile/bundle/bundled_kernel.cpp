#include "variate/runtime/compile/bundle/bundled_kernel.hpp"

#include <fmt/format.h>

#include "variate/ir/support/suggest.hpp"
#include "variate/ir/text/print.hpp"
#include "variate/runtime/support/hash.hpp"

namespace variate::runtime {
namespace {

/// What the printed IR leaves out: a NaN's bits, and the instruction that fast math may substitute
/// for a function.
std::string unprinted(const ir::Function& function) {
  std::string text = fmt::format(";{}", static_cast<int>(function.native));
  for (const ir::Instruction& instruction : function.instructions) {
    if (instruction.op == ir::Op::constant) {
      text += fmt::format(" {:x}", instruction.immediate);
    }
  }
  return text;
}

std::string interface_of(const ir::Program& program) {
  const Extent shape = program.workgroup_shape;
  std::string text = fmt::format("{}x{}x{}", shape.x, shape.y, shape.z);
  for (const ir::Parameter& parameter : program.parameters) {
    text += fmt::format(", {} {}{}", parameter.name, name_of(parameter.dtype),
                        parameter.is_buffer() ? "[]" : "");
  }
  return text;
}

}  // namespace

std::string ir_hash_of(const ir::Program& program) {
  ir::Program code = program;
  code.notes.clear();
  std::string text = ir::print(code) + interface_of(code) + unprinted(code.kernel);
  for (const ir::Function& function : code.functions) {
    text += unprinted(function);
  }
  for (const ir::Table& table : code.tables) {
    text += fmt::format(";{:x}", fmt::join(table.bits, " "));
  }
  return hash_of(text).hex();
}

BundledKernel to_bundled(const ir::Program& program, std::string_view architecture,
                         const MachineCode& code) {
  std::string letters;
  for (const codegen::Slot& slot : code.slots) {
    letters += slot.is_size ? 's' : 'a';
  }
  return {.name = program.name(),
          .architecture = std::string(architecture),
          .ir_hash = ir_hash_of(program),
          .label = program.label,
          .interface = interface_of(program),
          .entry_point = code.entry_point,
          .slots = letters,
          .binary = *code.binary};
}

MachineCode code_of(const std::shared_ptr<const BundledKernel>& kernel,
                    const ir::Program& program) {
  MachineCode code{Binary(kernel, &kernel->binary), kernel->entry_point};
  std::size_t arguments = 0;
  for (const char letter : kernel->slots) {
    const bool is_size = letter == 's' && arguments > 0;
    arguments += is_size ? 0 : 1;
    code.slots.push_back({.parameter = arguments - 1, .is_size = is_size});
  }
  if (kernel->interface != interface_of(program) ||
      (!code.slots.empty() && arguments != program.parameters.size())) {
    throw Error(fmt::format("the bundle's kernel {} takes other arguments; make the bundle again",
                            in_quotes(program.name())));
  }
  return code;
}

}  // namespace variate::runtime
