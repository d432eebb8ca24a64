#include "variate/codegen/cuda/cuda.hpp"

#include "variate/codegen/cuda/dialect.hpp"

namespace variate::codegen {

KernelSource print_cuda(const ir::Program& program) {
  return print_c_like(program, CudaDialect());
}

}  // namespace variate::codegen
