#include "variate/runtime/compile/spirv/spirv_tools.hpp"

#include <fmt/core.h>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>

#include "variate/codegen/spirv/spirv.hpp"
#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/support/excerpt.hpp"

namespace variate::runtime {
namespace {

constexpr spv_target_env environment = SPV_ENV_VULKAN_1_2;

/// The IR is already folded, and every driver inlines and promotes locals for itself. These only
/// tidy up. With --ssa-rewrite and --merge-blocks too, NVIDIA's driver 580 crashes on some
/// barriers.
std::vector<std::string> passes() {
  return {"--eliminate-dead-code-aggressive", "--compact-ids"};
}

std::string assemble(std::string_view name, std::string_view text) {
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

}  // namespace

Binary assemble_spirv(std::string_view name, std::string_view text) {
  const CompileRequest request{.name = name,
                               .source = text,
                               .compiler = spvSoftwareVersionDetailsString(),
                               .options = passes(),
                               .architecture = "vulkan1.2",
                               .extension = "spvasm"};
  return compile_cached(request, [&] { return assemble(name, text); });
}

std::string emit_spirv(const ir::Program& program, std::string_view architecture,
                       ir::Tags /*tags*/) {
  return *assemble_spirv(program.name(), emit_spirv_assembly(program, architecture));
}

std::string emit_spirv_assembly(const ir::Program& program, std::string_view architecture,
                                ir::Tags tags) {
  if (!architecture.empty()) {
    throw InputError(
        fmt::format("SPIR-V has no architecture {}; leave it out, as one shader suits "
                    "every device",
                    in_quotes(architecture)));
  }
  return codegen::spirv::print_shader(program, {}, tags).text;
}

}  // namespace variate::runtime
