#include "variate/ir/core/barriers.hpp"

#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "variate/ir/core/divergence.hpp"

namespace variate::ir {
namespace {

bool mark(const Function& kernel, const Region& region, bool (*is_sought)(const Instruction&),
          std::vector<bool>& marks) {
  bool found = false;
  for (const ValueId id : region) {
    marks[id] = is_sought(kernel[id]);
    for (const Region& nested : kernel[id].regions) {
      marks[id] = mark(kernel, nested, is_sought, marks) || marks[id];
    }
    found = found || marks[id];
  }
  return found;
}

/// Finds the loads of shared memory that have a store to their array between the same two barriers.
class RacyLoads {
 public:
  explicit RacyLoads(const Function& kernel) : kernel_(kernel) {}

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

  /// The set at a loop's top only grows. Keeping it stops nested loops from multiplying the work.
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

/// Invocations do not run in lockstep, so two may load different values from one element if it can
/// be written meanwhile. That goes for writable buffers, and for `racy_loads` of shared memory.
Divergence within_workgroup(const Program& program, const std::set<ValueId>& racy_loads) {
  const auto refine = [&](ValueId id, std::span<const Pattern> /*patterns*/) {
    const Instruction& load = program.kernel[id];
    const bool is_writable =
        load.op == Op::load && program.parameters[load.immediate].access != Access::read;
    return is_writable || racy_loads.contains(id) ? std::optional(varying) : std::nullopt;
  };
  return analyse_divergence(program.kernel, {.refine = refine});
}

bool needs_all(const Instruction& instruction) {
  return info(instruction.op).reach == Reach::all;
}

/// The first instruction that all invocations must reach, but that some may miss.
std::optional<ValueId> first_missed(const Function& kernel, const Divergence& divergence) {
  for (ValueId id = 0; id < kernel.instructions.size(); ++id) {
    if (needs_all(kernel[id]) && divergence.diverged_at[id]) {
      return id;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<bool> find_barriers(const Function& kernel) {
  std::vector<bool> marks(kernel.instructions.size());
  mark(kernel, kernel.body, [](const Instruction& each) { return each.op == Op::barrier; }, marks);
  return marks;
}

std::vector<bool> find_collectives(const Function& kernel) {
  std::vector<bool> marks(kernel.instructions.size());
  mark(kernel, kernel.body, needs_all, marks);
  return marks;
}

void check_barriers(const Program& program) {
  if (!program.contains(needs_all)) {
    return;
  }
  const Function& kernel = program.kernel;
  const Divergence divergence = within_workgroup(program, RacyLoads(kernel).find());
  if (const std::optional<ValueId> missed = first_missed(kernel, divergence)) {
    const Instruction& cause = kernel[*divergence.diverged_at[*missed]];
    throw KernelError(
        kernel[*missed].where,
        fmt::format("every invocation of a workgroup must reach a {0}, but they may diverge at "
                    "the {1} at {2}:{3}; move the {0} out of it, or decide by a shared value "
                    "that is read between two barriers with no store to its array",
                    info(kernel[*missed].op).name, info(cause.op).name, cause.where.file,
                    cause.where.line));
  }
}

std::vector<ValueId> find_loads_controlling_barriers(const Program& program) {
  std::set<ValueId> loads;
  for (ValueId id = 0; id < program.kernel.instructions.size(); ++id) {
    if (program.kernel[id].op == Op::load_shared) {
      loads.insert(id);
    }
  }
  if (!program.contains(needs_all) ||
      !first_missed(program.kernel, within_workgroup(program, loads))) {
    return {};
  }
  const Divergence divergence = within_workgroup(program, RacyLoads(program.kernel).find());
  std::erase_if(loads, [&](ValueId id) {
    return divergence.patterns[id].is_varying || divergence.diverged_at[id];
  });
  return {loads.begin(), loads.end()};
}

}  // namespace variate::ir
