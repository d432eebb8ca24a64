#include "variate/ir/core/barriers.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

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

/// Finds the loads of shared memory that have a store to their array between the same two barriers.
class UnsettledLoads {
 public:
  explicit UnsettledLoads(const Function& kernel) : kernel_(kernel) {}

  std::set<ValueId> find() {
    Accesses since_barrier;
    Accesses no_loop;
    visit(kernel_.body, since_barrier, no_loop);
    return std::move(found_);
  }

 private:
  using Accesses = std::set<ValueId>;

  void visit(const Region& region, Accesses& since_barrier, Accesses& at_breaks) {
    for (const ValueId id : region) {
      const Instruction& instruction = kernel_[id];
      if (instruction.op == Op::barrier) {
        since_barrier.clear();
      } else if (instruction.op == Op::break_) {
        at_breaks.merge(std::exchange(since_barrier, {}));
      } else if (uses_shared_array(instruction.op)) {
        compare(id, since_barrier);
        since_barrier.insert(id);
      } else if (instruction.op == Op::if_) {
        Accesses otherwise = since_barrier;
        visit(instruction.regions[0], since_barrier, at_breaks);
        visit(instruction.regions[1], otherwise, at_breaks);
        since_barrier.merge(otherwise);
      } else if (instruction.op == Op::loop) {
        since_barrier = visit_loop(id, since_barrier);
      }
    }
  }

  /// What reaches a loop's top only grows, so it is kept, and nested loops cost no more than one.
  Accesses visit_loop(ValueId loop, Accesses reaching) {
    Accesses& at_top = at_tops_[loop];
    Accesses at_breaks;
    at_top.merge(reaching);
    for (std::size_t size = ~std::size_t{0}; size != at_top.size();) {
      size = at_top.size();
      Accesses at_end = at_top;
      visit(kernel_[loop].regions[0], at_end, at_breaks);
      at_top.merge(at_end);
    }
    return at_breaks;
  }

  void compare(ValueId access, const Accesses& others) {
    const bool loads = kernel_[access].op == Op::load_shared;
    for (const ValueId other : others) {
      if (kernel_[other].immediate == kernel_[access].immediate &&
          (kernel_[other].op == Op::load_shared) != loads) {
        found_.insert(loads ? access : other);
      }
    }
  }

  const Function& kernel_;
  std::map<ValueId, Accesses> at_tops_;
  std::set<ValueId> found_;
};

/// Finds the values, locals, branches and loops that may differ within a workgroup.
class Divergence {
 public:
  /// What `varying_loads` of shared memory yield may differ, even at one index.
  Divergence(const Program& program, std::set<ValueId> varying_loads)
      : program_(program),
        varying_loads_(std::move(varying_loads)),
        varies_(program.kernel.instructions.size()),
        is_apart_(varies_.size()) {
    // A write or a break can reach back to the top of its loop, so go on until nothing changes.
    do {
      changed_ = false;
      visit(program_.kernel.body, nullptr, 0);
    } while (changed_);
  }

  /// Whether all of the workgroup makes it together, with one result.
  bool is_uniform(ValueId id) const { return !varies_[id] && !is_apart_[id]; }
  /// For the first barrier that some invocations might miss.
  const std::optional<KernelError>& error() const { return error_; }

 private:
  /// `cause` is the statement around this region at which invocations may part, if there is one.
  void visit(const Region& region, const Instruction* cause, ValueId loop) {
    for (const ValueId id : region) {
      const Instruction& instruction = program_.kernel[id];
      is_apart_[id] = cause != nullptr;
      if (is_source(id) ||
          std::ranges::any_of(instruction.operands, [&](ValueId used) { return varies_[used]; })) {
        mark(id);
      }
      if (instruction.op == Op::write && (cause != nullptr || varies_[id])) {
        mark(instruction.operands[0]);
      } else if (instruction.op == Op::break_ && cause != nullptr) {
        mark(loop);
      } else if (instruction.op == Op::barrier && cause != nullptr && !error_) {
        error_ = refusal(instruction, *cause);
      }
      for (const Region& nested : instruction.regions) {
        visit(nested, varies_[id] ? &instruction : cause, instruction.op == Op::loop ? id : loop);
      }
    }
  }

  bool is_source(ValueId id) const {
    const Instruction& instruction = program_.kernel[id];
    if (instruction.op == Op::load) {
      return program_.parameters[instruction.immediate].access != Access::read;
    }
    return instruction.op == Op::local_index || instruction.op == Op::atomic ||
           instruction.op == Op::atomic_shared || varying_loads_.contains(id);
  }

  void mark(ValueId id) {
    changed_ = changed_ || !varies_[id];
    varies_[id] = true;
  }

  static KernelError refusal(const Instruction& barrier, const Instruction& cause) {
    return {barrier.where,
            fmt::format("every invocation of a workgroup must reach a barrier, but they may part "
                        "at the {} at {}:{}; move the barrier out of it, or decide by a shared "
                        "value that is read between two barriers with no store to its array",
                        info(cause.op).name, cause.where.file, cause.where.line)};
  }

  const Program& program_;
  std::set<ValueId> varying_loads_;
  std::vector<bool> varies_;
  std::vector<bool> is_apart_;
  std::optional<KernelError> error_;
  bool changed_ = false;
};

bool has_barrier(const Program& program) {
  return std::ranges::count(program.kernel.instructions, Op::barrier, &Instruction::op) > 0;
}

}  // namespace

std::vector<bool> find_barriers(const Function& kernel) {
  std::vector<bool> marks(kernel.instructions.size());
  mark_barriers(kernel, kernel.body, marks);
  return marks;
}

void check_barriers(const Program& program) {
  if (!has_barrier(program)) {
    return;
  }
  const Divergence divergence(program, UnsettledLoads(program.kernel).find());
  if (divergence.error()) {
    throw KernelError(*divergence.error());
  }
}

std::vector<ValueId> find_steering_loads(const Program& program) {
  std::set<ValueId> loads;
  for (ValueId id = 0; id < program.kernel.instructions.size(); ++id) {
    if (program.kernel[id].op == Op::load_shared) {
      loads.insert(id);
    }
  }
  if (!has_barrier(program) || !Divergence(program, loads).error()) {
    return {};
  }
  const Divergence divergence(program, UnsettledLoads(program.kernel).find());
  std::erase_if(loads, [&](ValueId id) { return !divergence.is_uniform(id); });
  return {loads.begin(), loads.end()};
}

}  // namespace variate::ir
