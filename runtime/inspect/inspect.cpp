#include "variate/runtime/inspect/inspect.hpp"

#include <fmt/core.h>

#include "variate/ir/passes/observer.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/ir/text/print.hpp"
#include "variate/runtime/compile/cuda/cuda_targets.hpp"
#include "variate/runtime/compile/cuda/nvrtc.hpp"
#include "variate/runtime/compile/line_info.hpp"
#include "variate/runtime/compile/spirv/spirv_tools.hpp"
#include "variate/runtime/compile/targets.hpp"
#include "variate/runtime/inspect/stats.hpp"

namespace variate {

Listing emit_listing(const Kernel& kernel, Target target, std::string_view architecture) {
  if (target == Target::spirv) {
    throw InputError("the target spirv is not text; use spirv-asm");
  }
  const ir::Program& program = kernel.program();
  if (target == Target::ptx) {
    // NVRTC would rewrite the paths of origins, and keep one for each line. So it is given none,
    // and only a directive that turns its line information on.
    const std::string source = "\n#line 1\n" + emit(kernel, Target::cuda);
    return runtime::list_ptx(
        runtime::nvrtc::compile_to_ptx(runtime::nvrtc_job(program, source, architecture)),
        emit_listing(kernel, Target::cuda));
  }
  return ir::read_tags(runtime::emit_program(program, target, architecture, ir::Tags::on));
}

std::string emit_with_line_info(const Kernel& kernel, Target target,
                                std::string_view architecture) {
  const auto listing = [&] { return emit_listing(kernel, target, architecture); };
  switch (target) {
    case Target::cuda:
    case Target::hip: return runtime::with_line_directives(listing());
    case Target::ptx:
      return runtime::emit_program(kernel.program(), target, architecture, ir::Tags::on);
    case Target::spirv_assembly: return runtime::with_op_lines(listing());
    case Target::spirv:
      return *runtime::assemble_spirv(
          kernel.program().name(),
          emit_with_line_info(kernel, Target::spirv_assembly, architecture));
    case Target::ir:
    case Target::wgsl: return runtime::with_origin_comments(listing(), "//");
    case Target::llvm: return runtime::with_origin_comments(listing(), ";");
    default:
      throw InputError(fmt::format("the target {} has no line information; ask for it in {}",
                                   name_of(target), target == Target::amdgcn ? "hip" : "llvm"));
  }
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
  switch (target) {
    case Target::cuda:
    case Target::ptx: return runtime::cuda_stats(kernel.program(), architecture);
    case Target::hip:
    case Target::amdgcn: return runtime::hip_stats(kernel.program(), architecture);
    case Target::llvm:
    case Target::assembly: return runtime::cpu_stats(kernel.program(), architecture);
    default:
      throw InputError(
          fmt::format("no compiler here gives registers to the target {}; choose cuda, hip or asm",
                      name_of(target)));
  }
}

}  // namespace variate
