#include "variate/runtime/inspect/inspect.hpp"

#include <fmt/core.h>

#include "variate/ir/passes/observer.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/ir/support/suggest.hpp"
#include "variate/ir/text/print.hpp"
#include "variate/runtime/compile/pass_dump.hpp"
#include "variate/runtime/compile/targets.hpp"

namespace variate {
namespace {

/// A kernel on its way to a target. While this lives, VARIATE_DUMP gets the IR after each pass.
struct Emission {
  Emission(const Kernel& kernel, Target target, std::string_view architecture)
      : entry(runtime::entry_of(target)),
        request{kernel.program(), entry.stage, architecture},
        dump(kernel.program(), entry.name) {
    if (!entry.reads_architecture && !architecture.empty()) {
      throw InputError(
          fmt::format("the target {} is the same for every architecture; leave out {}, or choose a "
                      "compiled target such as ptx or amdgcn",
                      entry.name, in_quotes(architecture)));
    }
  }

  const runtime::TargetEntry& entry;
  runtime::TargetRequest request;
  ir::DefaultFloatMode float_mode;
  runtime::PassDump dump;
};

}  // namespace

std::string emit(const Kernel& kernel, Target target, std::string_view architecture) {
  Emission emission(kernel, target, architecture);
  return emission.entry.toolchain.emit(emission.request, ir::Tags::off);
}

Listing emit_listing(const Kernel& kernel, Target target, std::string_view architecture) {
  Emission emission(kernel, target, architecture);
  return emission.entry.toolchain.listing(emission.request);
}

std::string emit_with_line_info(const Kernel& kernel, Target target,
                                std::string_view architecture) {
  Emission emission(kernel, target, architecture);
  return emission.entry.toolchain.emit_with_line_info(emission.request);
}

std::vector<PassResult> ir_after_each_pass(const Kernel& kernel, Target target,
                                           std::string_view architecture) {
  const ir::DefaultFloatMode float_mode;
  std::vector<PassResult> results = {{"traced", ir::print(kernel.program())}};
  const ir::PassObserver observer([&](std::string_view pass, const ir::Program& result) {
    results.push_back({std::string(pass), ir::print(result)});
  });
  emit(kernel, target, architecture);
  return results;
}

KernelStats kernel_stats(const Kernel& kernel, Target target, std::string_view architecture) {
  const ir::DefaultFloatMode float_mode;
  const runtime::TargetEntry& entry = runtime::entry_of(target);
  if (const auto stats = entry.toolchain.stats({kernel.program(), entry.stage, architecture})) {
    return *stats;
  }
  throw InputError(fmt::format(
      "no compiler here gives registers to the target {}; choose cuda, hip or asm", entry.name));
}

}  // namespace variate
