#include "variate/ir/build/tidy.hpp"

namespace variate::ir {
namespace {

class DeadCode {
 public:
  explicit DeadCode(Function& function)
      : function_(function), needs_(function.instructions.size()) {}

  void run() {
    survey(function_.body, std::nullopt, std::nullopt);
    if (function_.result) {
      pending_.push_back(*function_.result);
    }
    const std::vector<bool> live = mark();
    const auto is_dead = [&](ValueId id) { return !live[id]; };
    std::erase_if(function_.body, is_dead);
    for (Instruction& instruction : function_.instructions) {
      for (Region& region : instruction.regions) {
        std::erase_if(region, is_dead);
      }
    }
  }

 private:
  /// Notes what each instruction needs: its operands and the statement around it. A local also
  /// needs its writes, and a loop its breaks. What follows a break is never seen, so never needed.
  /// Returns whether every path through the region breaks.
  bool survey(const Region& region, std::optional<ValueId> parent, std::optional<ValueId> loop) {
    for (const ValueId id : region) {
      const Instruction& instruction = function_[id];
      needs_[id] = instruction.operands;
      if (parent) {
        needs_[id].push_back(*parent);
      }
      bool always_breaks = instruction.op == Op::if_;
      for (const Region& nested : instruction.regions) {
        always_breaks &= survey(nested, id, instruction.op == Op::loop ? id : loop);
      }
      if (has_side_effect(instruction.op)) {
        pending_.push_back(id);
      } else if (instruction.op == Op::write) {
        needs_[instruction.operands[0]].push_back(id);
      } else if (instruction.op == Op::break_) {
        needs_[*loop].push_back(id);
        always_breaks = true;
      }
      if (always_breaks) {
        return true;
      }
    }
    return false;
  }

  std::vector<bool> mark() {
    std::vector<bool> live(needs_.size());
    while (!pending_.empty()) {
      const ValueId id = pending_.back();
      pending_.pop_back();
      if (!live[id]) {
        live[id] = true;
        pending_.insert(pending_.end(), needs_[id].begin(), needs_[id].end());
      }
    }
    return live;
  }

  Function& function_;
  std::vector<std::vector<ValueId>> needs_;
  std::vector<ValueId> pending_;
};

}  // namespace

void remove_dead_code(Function& function) {
  DeadCode(function).run();
}

}  // namespace variate::ir
