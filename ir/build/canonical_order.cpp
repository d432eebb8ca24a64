#include <algorithm>
#include <map>
#include <utility>

#include "variate/ir/build/tidy.hpp"

namespace variate::ir {
namespace {

class InstructionOrder {
 public:
  explicit InstructionOrder(Function& function)
      : function_(function),
        ranks_(function.instructions.size()),
        ids_(function.instructions.size()) {}

  void apply() {
    instructions_.reserve(function_.instructions.size());
    rank_region(function_.body);
    if (function_.result) {
      rank(*function_.result);
    }
    // A leaf joins the outermost region when it is first used, which depends on the C++ compiler.
    const auto goes_first = [&](ValueId id) { return is_leaf(function_[id].op); };
    Region body;
    std::ranges::copy_if(function_.body, std::back_inserter(body), goes_first);
    std::ranges::remove_copy_if(function_.body, std::back_inserter(body), goes_first);
    function_.body = move_region(body);
    if (function_.result) {
      function_.result = ids_[*function_.result];
    }
    function_.instructions = std::move(instructions_);
  }

 private:
  void rank_region(const Region& region) {
    for (const ValueId id : region) {
      if (is_statement(function_[id].op)) {
        rank(id);
        for (const Region& nested : function_[id].regions) {
          rank_region(nested);
        }
      }
    }
  }

  /// Ranks an instruction after its operands, left to right. Chains can be too long for recursion.
  void rank(ValueId root) {
    std::vector<ValueId> path = {root};
    while (!path.empty()) {
      const std::vector<ValueId>& operands = function_[path.back()].operands;
      const auto next = std::ranges::find(operands, 0U, [&](ValueId id) { return ranks_[id]; });
      if (next != operands.end()) {
        path.push_back(*next);
        continue;
      }
      if (ranks_[path.back()] == 0) {
        ranks_[path.back()] = ++last_rank_;
      }
      path.pop_back();
    }
  }

  void sort_between_statements(Region& region) const {
    const auto is_fixed = [&](ValueId id) { return is_statement(function_[id].op); };
    auto begin = region.begin();
    while (begin != region.end()) {
      const auto end = std::find_if(begin, region.end(), is_fixed);
      std::ranges::sort(begin, end, {}, [&](ValueId id) { return ranks_[id]; });
      begin = std::find_if_not(end, region.end(), is_fixed);
    }
  }

  Region move_region(Region region) {
    sort_between_statements(region);
    for (ValueId& id : region) {
      Instruction instruction = std::move(function_.instructions[id]);
      ids_[id] = static_cast<ValueId>(instructions_.size());
      id = ids_[id];
      instructions_.emplace_back();
      for (ValueId& operand : instruction.operands) {
        operand = ids_[operand];
      }
      for (Region& nested : instruction.regions) {
        nested = move_region(nested);
      }
      instructions_[id] = std::move(instruction);
    }
    return region;
  }

  Function& function_;
  /// Ranks start at 1, and 0 means not yet ranked.
  std::vector<u32> ranks_;
  u32 last_rank_ = 0;
  std::vector<ValueId> ids_;
  std::vector<Instruction> instructions_;
};

/// Empties a list, and puts its items back in the order in which they are asked for.
template <class Item>
class Refill {
 public:
  explicit Refill(std::vector<Item>& list) : list_(list), old_(std::exchange(list, {})) {}

  /// The item that had this number, or null if it has been put back.
  Item* waiting(u64 old) { return numbers_.contains(old) ? nullptr : &old_[old]; }

  u64 keep(u64 old) {
    if (Item* item = waiting(old)) {
      numbers_[old] = list_.size();
      list_.push_back(std::move(*item));
    }
    return numbers_[old];
  }

 private:
  std::vector<Item>& list_;
  std::vector<Item> old_;
  std::map<u64, u64> numbers_;
};

class DefinitionOrder {
 public:
  explicit DefinitionOrder(Program& program)
      : functions_(program.functions), tables_(program.tables), shared_(program.shared) {}

  void visit(Function& function) {
    for (Instruction& instruction : function.instructions) {
      u64& number = instruction.immediate;
      if (instruction.op == Op::call) {
        if (Function* callee = functions_.waiting(number)) {
          visit(*callee);
        }
        number = functions_.keep(number);
      } else if (instruction.op == Op::lookup) {
        number = tables_.keep(number);
      } else if (uses_shared_array(instruction.op)) {
        number = shared_.keep(number);
      }
    }
  }

 private:
  Refill<Function> functions_;
  Refill<Table> tables_;
  Refill<SharedArray> shared_;
};

}  // namespace

void order_instructions(Function& function) {
  InstructionOrder(function).apply();
}

void order_definitions(Program& program) {
  DefinitionOrder(program).visit(program.kernel);
}

}  // namespace variate::ir
