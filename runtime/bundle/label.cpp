#include "variate/runtime/bundle/label.hpp"

#include "variate/ir/program.hpp"

namespace variate::runtime {

Kernel labelled(std::string label, const Kernel& kernel) {
  auto program = std::make_shared<ir::Program>(kernel.program_for_device());
  program->label = std::move(label);
  return Kernel(std::move(program));
}

}  // namespace variate::runtime
