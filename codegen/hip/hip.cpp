#include "variate/codegen/hip/hip.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/codegen/cuda/dialect.hpp"
#include "variate/codegen/hip/prelude.hpp"
#include "variate/codegen/legalize/legalize.hpp"

namespace variate::codegen {
namespace {

constexpr const char* first_workgroup = "first_workgroup";

constexpr const char* attributes =
    R"(#ifndef __global__  // HIP's headers would take most of the time to compile.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(size, ...) __attribute__((amdgpu_flat_work_group_size(1, size)))
#endif

)";

class HipDialect final : public CudaDialect {
 public:
  bool is_reserved(std::string_view name) const override {
    return name == first_workgroup || name.starts_with("hip") || CudaDialect::is_reserved(name);
  }

  std::span<const Definition> prelude() const override { return hip::prelude(); }

  Expression operation(const ir::Instruction& instruction, DType operand,
                       std::span<const Expression> operands) const override {
    if (instruction.op == ir::Op::workgroup_index) {
      return infix({first_workgroup}, "+", {"__builtin_amdgcn_workgroup_id_x()"});
    }
    return instruction.op == ir::Op::local_index
               ? Expression{"__builtin_amdgcn_workitem_id_x()"}
               : CudaDialect::operation(instruction, operand, operands);
  }

  std::string kernel_head(const std::string& name, const ir::Program& program,
                          std::span<const Slot> slots) const override {
    std::string head = CudaDialect::kernel_head(name, program, slots);
    head.insert(head.size() - 1,
                fmt::format("{}u32 {}", slots.empty() ? "" : ", ", first_workgroup));
    return head;
  }

  std::string usage(const ir::Program& program) const override {
    const bool is_exact = program.math == Math::exact;
    return fmt::format(
        "Launch in blocks of {} threads. {} is 0 unless a launch is made in parts. {}",
        program.workgroup_size, first_workgroup,
        is_exact ? "The math is exact: compile with -ffp-contract=off."
                 : "The math is fast: last bits differ between devices.");
  }

  std::string usage_of_functions(const ir::Program& program) const override {
    return program.math == Math::exact
               ? "The math is exact, unless you compile with -ffast-math or -ffp-contract=fast."
               : CudaDialect::usage_of_functions(program);
  }

  std::string enclose(const std::string& source, const std::string& name) const override {
    return attributes + CudaDialect::enclose(source, name);
  }

  /// By default the compiler contracts, but it honours this pragma. At file scope the pragma would
  /// affect the user's own code too.
  std::vector<std::string> included_prologue(const ir::Function& function) const override {
    const auto may_contract = [](const ir::Instruction& each) {
      return ir::info(each.op).kind == ir::OpKind::arithmetic && is_float(each.type.scalar);
    };
    if (std::ranges::none_of(function.instructions, may_contract)) {
      return {};
    }
    return {"#pragma clang fp contract(off)"};
  }
};

/// f16 and bf16 are converted in integer code, since the compiler may merge a conversion with the
/// arithmetic beside it, whatever it is told about contraction.
constexpr Capabilities capabilities{
    .has_f16_conversion = false, .has_bf16_conversion = false, .has_shared_lines = false};

}  // namespace

KernelSource print_hip(const ir::Program& program, ir::Tags tags) {
  return print_c_like(legalize(program, capabilities).program, HipDialect(), tags);
}

std::string print_hip_functions(const ir::Program& program, std::span<const std::string> entries) {
  return print_c_like_functions(legalize(program, capabilities).program, entries, HipDialect());
}

}  // namespace variate::codegen
