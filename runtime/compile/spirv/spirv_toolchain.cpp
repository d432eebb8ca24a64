#include "variate/runtime/compile/spirv/spirv_toolchain.hpp"

#include <fmt/core.h>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>

#include "variate/codegen/spirv/spirv.hpp"
#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/compile/toolchain/line_info.hpp"
#include "variate/runtime/support/excerpt.hpp"

namespace variate::runtime::spirv {
namespace {

constexpr spv_target_env environment = SPV_ENV_VULKAN_1_2;

/// The IR is already folded, and every driver inlines and promotes locals for itself. These only
/// tidy up. With --ssa-rewrite and --merge-blocks too, NVIDIA's driver 580 crashes on some
/// barriers.
std::vector<std::string> passes() {
  return {"--eliminate-dead-code-aggressive", "--compact-ids"};
}

std::string run_tools(std::string_view name, std::string_view text) {
  std::string problem;
  std::size_t line = 0;
  const auto note = [&](spv_message_level_t level, const char* /*source*/,
                        const spv_position_t& position, const char* message) {
    if (level <= SPV_MSG_ERROR && problem.empty()) {
      problem = message;
      line = position.line + 1;
    }
  };
  spvtools::SpirvTools tools(environment);
  tools.SetMessageConsumer(note);
  spvtools::Optimizer optimizer(environment);
  optimizer.SetMessageConsumer(note);

  std::vector<u32> words;
  if (!tools.Assemble(text.data(), text.size(), &words)) {
    throw InternalError(fmt::format("SPIRV-Tools cannot assemble {}: {}{}", in_quotes(name),
                                    problem, lines_around(text, line)));
  }
  // The optimiser validates what it is given.
  if (!optimizer.RegisterPassesFromFlags(passes()) ||
      !optimizer.Run(words.data(), words.size(), &words) || !tools.Validate(words)) {
    throw InternalError(
        fmt::format("SPIRV-Tools refused {}: {}", in_quotes(name), in_quotes(problem)));
  }
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(u32)};
}

codegen::spirv::Shader print(const TargetRequest& request, ir::Tags tags) {
  if (!request.architecture.empty()) {
    throw InputError(
        fmt::format("SPIR-V has no architecture {}; leave it out, as one shader suits every device",
                    in_quotes(request.architecture)));
  }
  return codegen::spirv::print_shader(request.program, {}, tags);
}

std::string to_stage(const TargetRequest& request, const std::string& text) {
  return request.stage == Stage::source ? text : *assemble(request.program.name(), text);
}

Package::Field field_for(const codegen::spirv::Slot& slot) {
  using Kind = codegen::spirv::Slot::Kind;
  switch (slot.kind) {
    case Kind::first_workgroup: return {.holds = "first_workgroup", .bytes = sizeof(u64)};
    case Kind::scalar: return {"value", slot.parameter, sizeof(u64)};
    case Kind::address: return {"address", slot.parameter, sizeof(u64)};
    case Kind::size: return {"size", slot.parameter, sizeof(u64)};
    case Kind::tables: break;
  }
  throw InternalError("an exported shader reads its tables from a buffer");
}

class SpirvToolchain final : public Toolchain {
 public:
  std::string emit(const TargetRequest& request, ir::Tags tags) const override {
    if (request.stage == Stage::compiled && tags == ir::Tags::on) {
      throw InputError("the target spirv is not text; use spirv-asm");
    }
    return to_stage(request, print(request, tags).text);
  }

  std::string emit_with_line_info(const TargetRequest& request) const override {
    return to_stage(request, with_op_lines(ir::read_tags(print(request, ir::Tags::on).text)));
  }

  Package package(const TargetRequest& request, const std::string& /*stem*/) const override {
    const codegen::spirv::Shader shader = print(request, ir::Tags::off);
    const bool is_pushed = shader.slots.size() <= codegen::spirv::max_pushed_slots;
    Package made{.entry_point = "main",
                 .passed_as = is_pushed ? "push_constants" : "pushed_address"};
    made.files = {
        {request.stage == Stage::source ? ".spvasm" : ".spv", to_stage(request, shader.text)}};
    for (const codegen::spirv::Slot& slot : shader.slots) {
      made.append(field_for(slot), sizeof(u64));
    }
    return made;
  }
};

}  // namespace

const Toolchain& toolchain() {
  static constexpr SpirvToolchain only{};
  return only;
}

Binary assemble(std::string_view name, std::string_view text) {
  const CompileRequest request{.name = name,
                               .source = text,
                               .compiler = spvSoftwareVersionDetailsString(),
                               .options = passes(),
                               .architecture = "vulkan1.2",
                               .extension = "spvasm"};
  return compile_cached(request, [&] { return run_tools(name, text); });
}

}  // namespace variate::runtime::spirv
