#include "variate/ir/barriers.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace variate::ir {
namespace {

bool mark_barriers(const Function& kernel, const Region& region, std::vector<bool>& marks) {
  bool found = false;
  for (const ValueId id : region) {
    marks[id] = kernel[id].op == Op::barrier;
    for (const Region& nested : kernel[id].regions) {
      marks[id] = mark_barriers(kernel, nested, marks) || marks[id];
    }
    found = found || marks[id];
  }
  return found;
}

/// Finds the values, locals, branches and loops that may differ within a workgroup.
class Divergence {
 public:
  explicit Divergence(const Program& program)
      : program_(program), varies_(program.kernel.instructions.size()) {}

  void check() {
    // A write or a break can reach back to the top of its loop, so go on until nothing changes.
    do {
      changed_ = false;
      visit(program_.kernel.body, nullptr, 0);
    } while (changed_);
  }

 private:
  /// `cause` is the statement around this region at which invocations may part, if there is one.
  void visit(const Region& region, const Instruction* cause, ValueId loop) {
    for (const ValueId id : region) {
      const Instruction& instruction = program_.kernel[id];
      if (is_source(instruction) ||
          std::ranges::any_of(instruction.operands, [&](ValueId used) { return varies_[used]; })) {
        mark(id);
      }
      if (instruction.op == Op::write && (cause != nullptr || varies_[id])) {
        mark(instruction.operands[0]);
      } else if (instruction.op == Op::break_ && cause != nullptr) {
        mark(loop);
      } else if (instruction.op == Op::barrier && cause != nullptr) {
        refuse(instruction, *cause);
      }
      for (const Region& nested : instruction.regions) {
        visit(nested, varies_[id] ? &instruction : cause, instruction.op == Op::loop ? id : loop);
      }
    }
  }

  bool is_source(const Instruction& instruction) const {
    if (instruction.op == Op::load) {
      return program_.parameters[instruction.immediate].access != Access::read;
    }
    return instruction.op == Op::local_index || instruction.op == Op::atomic ||
           uses_shared_array(instruction.op);
  }

  void mark(ValueId id) {
    changed_ = changed_ || !varies_[id];
    varies_[id] = true;
  }

  [[noreturn]] static void refuse(const Instruction& barrier, const Instruction& cause) {
    throw KernelError(barrier.where,
                      fmt::format("every invocation of a workgroup must reach a barrier, but they "
                                  "may part at the {} at {}:{}; move the barrier out of it",
                                  info(cause.op).name, cause.where.file, cause.where.line));
  }

  const Program& program_;
  std::vector<bool> varies_;
  bool changed_ = false;
};

}  // namespace

std::vector<bool> find_barriers(const Function& kernel) {
  std::vector<bool> marks(kernel.instructions.size());
  mark_barriers(kernel, kernel.body, marks);
  return marks;
}

void check_barriers(const Program& program) {
  if (std::ranges::count(program.kernel.instructions, Op::barrier, &Instruction::op) > 0) {
    Divergence(program).check();
  }
}

}  // namespace variate::ir
