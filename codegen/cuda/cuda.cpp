#include "variate/codegen/cuda/cuda.hpp"

#include <fmt/core.h>

#include "variate/codegen/cuda/constant_pool.hpp"
#include "variate/codegen/cuda/dialect.hpp"
#include "variate/codegen/cuda/pack_halves.hpp"
#include "variate/codegen/cuda/reconverge.hpp"
#include "variate/codegen/legalize/legalize.hpp"

namespace variate::codegen {
namespace {

constexpr Capabilities capabilities{.has_shared_lines = false};

/// For code that is compiled with a user's flags. No flag contracts or approximates these
/// intrinsics.
class RoundingDialect final : public CudaDialect {
 public:
  Expression operation(const ir::Instruction& instruction, DType operand,
                       std::span<const Expression> operands) const override {
    using ir::Op;
    const Op op = instruction.op;
    const bool rounds =
        op == Op::add || op == Op::sub || op == Op::mul || op == Op::div || op == Op::sqrt;
    if (!rounds || !is_float(operand)) {
      return CudaDialect::operation(instruction, operand, operands);
    }
    const char letter = operand == DType::f32 ? 'f' : 'd';
    return invoke(fmt::format("__{}{}_rn", letter, ir::info(op).name), operands);
  }
};

class PoolingDialect final : public CudaDialect {
 public:
  /// The pool is not const, or the compiler would turn it back into literals.
  std::optional<Definition> table(const ir::Table& table, const std::string& name) const override {
    std::optional<Definition> definition = CudaDialect::table(table, name);
    if (definition && table.name == cuda::constant_pool_name && table.row == Type{DType::f64}) {
      definition->text.replace(0, definition->text.find("double"), "__constant__ ");
    }
    return definition;
  }
};

}  // namespace

KernelSource print_cuda(const ir::Program& program, ir::Tags tags) {
  const ir::Program legal =
      cuda::pack_halves(cuda::reconverge(legalize(program, capabilities).program));
  if (const std::optional<ir::Program> pooled = cuda::pool_constants(legal)) {
    return print_c_like(*pooled, PoolingDialect(), tags);
  }
  return print_c_like(legal, CudaDialect(), tags);
}

std::string print_cuda_functions(const ir::Program& program, std::span<const std::string> entries) {
  const ir::Program legal = legalize(program, capabilities).program;
  return legal.math == Math::exact ? print_c_like_functions(legal, entries, RoundingDialect())
                                   : print_c_like_functions(legal, entries, CudaDialect());
}

}  // namespace variate::codegen
