#include "variate/codegen/spirv/spirv.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/codegen/legalize/legalize.hpp"
#include "variate/codegen/spirv/function.hpp"
#include "variate/codegen/spirv/lower.hpp"

namespace variate::codegen::spirv {
namespace {

ir::Program prepare(const ir::Program& program, const Target& target) {
  // Vulkan leaves the rounding to f16 open.
  const Lacking halves{.f16_conversion = true, .bf16_conversion = true};
  const FloatFaults faults{
      .f32 = target.inexact_f32,
      .f64 = target.inexact_f64,
      .has_f64 = target.has_f64,
      .special_values = !target.controls_f32.preserve_special_values ||
                        (target.has_f64 && !target.controls_f64.preserve_special_values),
      .saturation = true};
  return lower(legalize_floats(legalize(program, halves), faults));
}

std::string comment(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return "; " + text + '\n';
}

std::string print_comments(const ir::Program& program, const Resources& resources) {
  std::string text = comment(program.name());
  for (const std::string& note : program.notes) {
    text += comment(note);
  }
  text += comment(resources.slots().size() > max_pushed_slots
                      ? "Push the first of these u64 values, and then the address of all of them:"
                      : "Push these u64 values:");
  for (const Slot& slot : resources.slots()) {
    text += comment("  " + resources.name_of_slot(slot));
  }
  return text;
}

std::string print_controls(Module& module, const Id& entry, const FloatControls& controls,
                           int width) {
  std::string text;
  const auto ask = [&](bool is_present, const std::string& mode) {
    if (is_present) {
      module.require(mode);
      text += fmt::format("OpExecutionMode {} {} {}\n", entry, mode, width);
    }
  };
  ask(controls.preserve_special_values, "SignedZeroInfNanPreserve");
  ask(controls.preserve_subnormals, "DenormPreserve");
  ask(controls.round_to_even, "RoundingModeRTE");
  return text;
}

std::string print_preamble(Module& module, const ir::Program& program, const Target& target,
                           const Id& entry) {
  std::string modes =
      fmt::format("OpExecutionMode {} LocalSize {} 1 1\n", entry, program.workgroup_size);
  if (program.math == Math::exact) {
    modes += print_controls(module, entry, target.controls_f32, 32);
    if (module.capabilities().contains("Float64")) {
      modes += print_controls(module, entry, target.controls_f64, 64);
    }
  }
  std::string text = "OpCapability Shader\nOpCapability PhysicalStorageBufferAddresses\n";
  for (const std::string& capability : module.capabilities()) {
    text += fmt::format("OpCapability {}\n", capability);
  }
  return text + fmt::format(
                    "%glsl = OpExtInstImport \"GLSL.std.450\"\n"
                    "OpMemoryModel PhysicalStorageBuffer64 GLSL450\n"
                    "OpEntryPoint GLCompute {} \"main\"{}\n{}",
                    entry, module.variables(), modes);
}

}  // namespace

Shader print_shader(const ir::Program& program, const Target& target) {
  const ir::Program lowered = prepare(program, target);
  Module module;
  const Resources resources(module, lowered, target.tables_in_buffer);
  Context context{lowered, module, resources, {}};
  const Id entry = module.name(to_identifier(lowered.name()));

  std::string functions;
  for (const ir::Function& function : lowered.functions) {
    context.functions.push_back(module.name(function.name));
    functions += '\n' + print_function(context, function, context.functions.back());
  }
  functions += '\n' + print_function(context, lowered.kernel, entry);

  const std::string preamble = print_preamble(module, lowered, target, entry);
  return {.text = fmt::format("{}\n{}\n{}{}", print_comments(lowered, resources), preamble,
                              module.text(), functions),
          .slots = resources.slots(),
          .tables = resources.table_bytes(),
          .capabilities = module.capabilities()};
}

}  // namespace variate::codegen::spirv
