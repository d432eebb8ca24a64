#include "variate/ir/build/tidy.hpp"

namespace variate::ir {
namespace {

/// The breaks that leave the loop around `region`.
int count_breaks(const Function& function, const Region& region) {
  int count = 0;
  for (const ValueId id : region) {
    const Instruction& instruction = function[id];
    if (instruction.op == Op::break_) {
      ++count;
    } else if (instruction.op == Op::if_) {
      count += count_breaks(function, instruction.regions[0]);
      count += count_breaks(function, instruction.regions[1]);
    }
  }
  return count;
}

bool runs_once(const Function& function, const Instruction& instruction) {
  return instruction.op == Op::loop && count_breaks(function, instruction.regions[0]) == 1 &&
         function[instruction.regions[0].back()].op == Op::break_;
}

void dissolve(Function& function, Region& region) {
  Region result;
  for (const ValueId id : region) {
    Instruction& instruction = function.instructions[id];
    for (Region& nested : instruction.regions) {
      dissolve(function, nested);
    }
    if (runs_once(function, instruction)) {
      const Region& body = instruction.regions[0];
      result.insert(result.end(), body.begin(), body.end() - 1);
    } else {
      result.push_back(id);
    }
  }
  region = std::move(result);
}

}  // namespace

void remove_single_iteration_loops(Function& function) {
  dissolve(function, function.body);
}

}  // namespace variate::ir
