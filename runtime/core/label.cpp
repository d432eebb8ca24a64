#include "variate/runtime/core/label.hpp"

#include "variate/ir/core/program.hpp"

namespace variate::runtime {

Kernel labelled(std::string label, const Kernel& kernel) {
  auto program = std::make_shared<ir::Program>(kernel.program_for_device());
  program->label = std::move(label);
  program->specializes = false;
  return Kernel(std::move(program));
}

}  // namespace variate::runtime
