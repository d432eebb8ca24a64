#include <algorithm>

#include "variate/ir/build/tidy.hpp"

namespace variate::ir {
namespace {

/// A function with a loop may terminate only for the inputs that really reach it, so a call of one
/// must not move above a break.
bool may_not_terminate(const Program& program, const Instruction& instruction) {
  if (instruction.op != Op::call) {
    return instruction.op == Op::loop;
  }
  return std::ranges::any_of(
      program.functions[instruction.immediate].instructions,
      [&](const Instruction& inner) { return may_not_terminate(program, inner); });
}

class Hoister {
 public:
  Hoister(const Program& program, Function& function)
      : program_(program), function_(function), in_loop_(function.instructions.size()) {}

  /// Inner loops go first, so that what leaves them can leave the next one too.
  void visit(Region& region) {
    Region result;
    for (const ValueId id : region) {
      Instruction& instruction = function_.instructions[id];
      for (Region& nested : instruction.regions) {
        visit(nested);
      }
      if (instruction.op == Op::loop) {
        move_invariants(instruction.regions[0], result);
      }
      result.push_back(id);
    }
    region = std::move(result);
  }

 private:
  void move_invariants(Region& body, Region& outside) {
    Region kept;
    for (const ValueId id : body) {
      in_loop_[id] = !is_invariant(function_[id]);
      (in_loop_[id] ? kept : outside).push_back(id);
    }
    body = std::move(kept);
  }

  bool is_invariant(const Instruction& instruction) const {
    return is_pure(instruction.op) &&
           std::ranges::none_of(instruction.operands, [&](ValueId id) { return in_loop_[id]; }) &&
           !may_not_terminate(program_, instruction);
  }

  const Program& program_;
  Function& function_;
  /// Set for what stays in a finished loop. Outer loops come later, so this is still false for all
  /// that the current loop can see outside itself.
  std::vector<bool> in_loop_;
};

}  // namespace

void hoist_invariants(const Program& program, Function& function) {
  Hoister(program, function).visit(function.body);
}

}  // namespace variate::ir
