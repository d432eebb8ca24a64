#include "tests/runtime/conformance/shrink.hpp"

#include "variate/ir/build/rewrite.hpp"

namespace variate::test {
namespace {

using ir::Op;

/// What ends a loop stays, and so does what sets shared memory.
bool may_go(const ir::Function& kernel, const ir::Instruction& statement) {
  switch (statement.op) {
    case Op::store:
    case Op::atomic:
    case Op::loop: return true;
    case Op::write: return kernel[statement.operands[0]].name == "checksum";
    case Op::if_: {
      const ir::Region& then = statement.regions[0];
      const Op last = then.empty() ? Op::constant : kernel[then.back()].op;
      return last != Op::store_shared && (then.size() != 1 || last != Op::break_);
    }
    default: return false;
  }
}

Kernel without(ir::Program program, ir::ValueId statement) {
  std::erase(program.kernel.body, statement);
  for (ir::Instruction& instruction : program.kernel.instructions) {
    for (ir::Region& region : instruction.regions) {
      std::erase(region, statement);
    }
  }
  return Kernel(std::make_shared<const ir::Program>(ir::rewrite(program, nullptr)));
}

}  // namespace

Experiment shrunk(Experiment experiment, const std::function<bool(const Experiment&)>& fails) {
  // Only the kernel's own statements are removed.
  Experiment inlined = experiment;
  inlined.kernel = Kernel(
      std::make_shared<const ir::Program>(ir::inline_functions(experiment.kernel.program())));
  if (fails(inlined)) {
    experiment = std::move(inlined);
  }
  // From the end, as a removal also takes dead code from before it, and moves later statements
  // down.
  for (auto id = static_cast<ir::ValueId>(experiment.kernel.program().kernel.instructions.size());
       id-- > 0;) {
    const ir::Function& kernel = experiment.kernel.program().kernel;
    if (id >= kernel.instructions.size() || !may_go(kernel, kernel[id])) {
      continue;
    }
    Experiment smaller = experiment;
    smaller.kernel = without(experiment.kernel.program(), id);
    if (fails(smaller)) {
      experiment = std::move(smaller);
    }
  }
  return experiment;
}

}  // namespace variate::test
