#include "variate/runtime/compile/emit.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/core.h>

#include "variate/ir/support/float_mode.hpp"
#include "variate/ir/support/suggest.hpp"
#include "variate/ir/text/print.hpp"
#include "variate/runtime/backends/cpu/cpu_backend.hpp"
#include "variate/runtime/backends/hip/hip_backend.hpp"
#include "variate/runtime/backends/webgpu/webgpu_backend.hpp"
#include "variate/runtime/compile/cuda/cuda_targets.hpp"
#include "variate/runtime/compile/pass_dump.hpp"
#include "variate/runtime/compile/spirv/spirv_tools.hpp"
#include "variate/runtime/compile/targets.hpp"

namespace variate {
namespace {

struct TargetEntry {
  Target target;
  std::string_view name;
  std::string (*emit)(const ir::Program& program, std::string_view architecture, ir::Tags tags);
  /// False where the text is the same for every architecture, and `emit` does not look at it.
  bool reads_architecture = true;
};

std::string emit_ir(const ir::Program& program, std::string_view /*architecture*/, ir::Tags tags) {
  return ir::print(program, tags);
}

constexpr std::array targets = {
    TargetEntry{Target::ir, "ir", emit_ir, false},
    TargetEntry{Target::cuda, "cuda", runtime::emit_cuda, false},
    TargetEntry{Target::ptx, "ptx", runtime::emit_ptx},
    TargetEntry{Target::hip, "hip", runtime::emit_hip, false},
    TargetEntry{Target::amdgcn, "amdgcn", runtime::emit_amdgcn},
    TargetEntry{Target::wgsl, "wgsl", runtime::emit_wgsl},
    TargetEntry{Target::spirv, "spirv", runtime::emit_spirv},
    TargetEntry{Target::spirv_assembly, "spirv-asm", runtime::emit_spirv_assembly},
    TargetEntry{Target::llvm, "llvm", runtime::emit_llvm},
    TargetEntry{Target::assembly, "asm", runtime::emit_assembly},
};

const TargetEntry& entry_of(Target target) {
  const auto* entry = std::ranges::find(targets, target, &TargetEntry::target);
  if (entry == targets.end()) {
    throw InternalError("a target is missing from the table");
  }
  return *entry;
}

}  // namespace

std::vector<std::string_view> target_names() {
  std::vector<std::string_view> names;
  names.reserve(targets.size());
  for (const TargetEntry& entry : targets) {
    names.push_back(entry.name);
  }
  return names;
}

Target parse_target(std::string_view name) {
  return targets[find_name("target", name, target_names())].target;
}

std::string emit(const Kernel& kernel, Target target, std::string_view architecture) {
  return runtime::emit_program(kernel.program(), target, architecture, ir::Tags::off);
}

std::string_view name_of(Target target) {
  return entry_of(target).name;
}

std::string runtime::emit_program(const ir::Program& program, Target target,
                                  std::string_view architecture, ir::Tags tags) {
  const TargetEntry& entry = entry_of(target);
  if (!entry.reads_architecture && !architecture.empty()) {
    throw InputError(
        fmt::format("the target {} is the same for every architecture; leave out {}, or choose a "
                    "compiled target such as ptx or amdgcn",
                    entry.name, in_quotes(architecture)));
  }
  const PassDump dump(program, entry.name);
  const ir::DefaultFloatMode float_mode;
  return entry.emit(program, architecture, tags);
}

}  // namespace variate
