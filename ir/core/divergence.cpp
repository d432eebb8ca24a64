#include "variate/ir/core/divergence.hpp"

#include <algorithm>
#include <utility>

namespace variate::ir {
namespace {

Pattern join(const Pattern& a, const Pattern& b) {
  if (a.is_varying || b.is_varying || a.stride != b.stride) {
    return varying;
  }
  return {.stride = a.stride, .zeros = std::min(a.zeros, b.zeros)};
}

/// An optimistic fixpoint: it assumes that everything is uniform, and walks the kernel until no
/// local and no loop changes.
class Analysis {
 public:
  Analysis(const Function& kernel, const DivergenceRules& rules)
      : kernel_(kernel), rules_(rules), last_reads_(kernel.instructions.size()) {
    const std::size_t size = kernel.instructions.size();
    result_.patterns.resize(size);
    result_.drops_lanes.resize(size);
    result_.diverged_at.resize(size);
    for (ValueId id = 0; id < size; ++id) {
      if (kernel[id].op == Op::read) {
        last_reads_[kernel[id].operands[0]] = id;
      }
    }
  }

  Divergence run() {
    do {
      visit(kernel_.body, std::nullopt);
      is_first_walk_ = false;
    } while (std::exchange(changed_, false));
    return std::move(result_);
  }

 private:
  const Pattern& operand(ValueId id, int k) const {
    return result_.patterns[kernel_[id].operands[k]];
  }

  void visit(const Region& region, std::optional<ValueId> diverged_at) {
    for (const ValueId id : region) {
      const Instruction& instruction = kernel_[id];
      result_.diverged_at[id] = diverged_at;
      if (instruction.op == Op::read || (instruction.op == Op::local && is_first_walk_)) {
        result_.patterns[id] = operand(id, 0);
      } else if (instruction.op == Op::local) {
        join_into(id, operand(id, 0));
      } else if (instruction.op == Op::write) {
        const ValueId local = instruction.operands[0];
        join_into(local, some_reader_may_miss_write(local) ? varying : operand(id, 1));
      } else if (instruction.op == Op::break_) {
        visit_break(id);
      } else {
        result_.patterns[id] = pattern_of(id);
      }
      for (const Region& nested : instruction.regions) {
        enclosing_.push_back(id);
        visit(nested, diverges(id) ? id : diverged_at);
        enclosing_.pop_back();
      }
    }
  }

  Pattern pattern_of(ValueId id) const {
    if (const std::optional<Pattern> refined = rules_.refine(id, result_.patterns)) {
      return *refined;
    }
    const auto is_uniform = [&](ValueId used) { return result_.patterns[used].is_uniform(); };
    switch (info(kernel_[id].op).varies) {
      case Varies::never: return {};
      case Varies::with_operands:
        return std::ranges::all_of(kernel_[id].operands, is_uniform) ? Pattern{} : varying;
      case Varies::always: break;
    }
    return varying;
  }

  void join_into(ValueId local, const Pattern& value) {
    const Pattern joined = join(result_.patterns[local], value);
    changed_ |= std::exchange(result_.patterns[local], joined) != joined;
  }

  /// For a branch or a loop.
  bool diverges(ValueId id) const {
    return kernel_[id].op == Op::if_ ? !operand(id, 0).is_uniform() : result_.drops_lanes[id];
  }

  /// Only a branch or loop inside the local's scope matters, and those have greater ids than it.
  bool some_reader_may_miss_write(ValueId local) const {
    // Lanes come back to a nested loop, so only the outermost one can ignore those that left it.
    bool may_ignore = rules_.ignores_departed_lanes;
    for (const ValueId id : enclosing_) {
      const bool is_loop = id > local && kernel_[id].op == Op::loop;
      const bool is_unseen =
          is_loop && std::exchange(may_ignore, false) && last_reads_[local] <= last_id_within(id);
      if (id > local && diverges(id) && !is_unseen) {
        return true;
      }
    }
    return false;
  }

  ValueId last_id_within(ValueId id) const {
    ValueId last = id;
    for (const Region& region : kernel_[id].regions) {
      last = region.empty() ? last : last_id_within(region.back());
    }
    return last;
  }

  void visit_break(ValueId id) {
    auto loop = enclosing_.end() - 1;
    while (kernel_[*loop].op != Op::loop) {
      --loop;
    }
    const std::span path(loop, enclosing_.end());
    if (!result_.drops_lanes[id] &&
        std::ranges::any_of(path.subspan(1), [&](ValueId branch) { return diverges(branch); })) {
      changed_ = true;
      result_.drops_lanes[id] = true;
      for (const ValueId outer : path) {
        result_.drops_lanes[outer] = true;
      }
    }
  }

  const Function& kernel_;
  const DivergenceRules& rules_;
  Divergence result_;
  std::vector<ValueId> last_reads_;
  /// The branches and loops around the current instruction, outermost first.
  std::vector<ValueId> enclosing_;
  bool is_first_walk_ = true;
  bool changed_ = false;
};

}  // namespace

Divergence analyse_divergence(const Function& kernel, const DivergenceRules& rules) {
  return Analysis(kernel, rules).run();
}

}  // namespace variate::ir
