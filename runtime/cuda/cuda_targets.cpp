#include "variate/runtime/cuda/cuda_targets.hpp"

#include "variate/codegen/cuda/cuda.hpp"
#include "variate/runtime/cuda/nvrtc.hpp"

namespace variate::runtime {

std::string emit_cuda(const ir::Program& program, std::string_view /*architecture*/) {
  return codegen::print_cuda(program).text;
}

std::string emit_ptx(const ir::Program& program, std::string_view architecture) {
  const std::string source = codegen::print_cuda(program).text;
  return nvrtc::compile_to_ptx(
      {.name = program.name(),
       .source = source,
       .architecture = std::string(architecture.empty() ? "sm_90" : architecture),
       .fast_math = program.math == Math::fast});
}

}  // namespace variate::runtime
