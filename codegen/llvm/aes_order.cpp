#include "variate/codegen/llvm/aes_order.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "variate/ir/core/aes.hpp"

namespace variate::codegen::llvm {
namespace {

using ir::Instruction;
using ir::Op;
using ir::OpKind;
using ir::ValueId;

/// Follows a round's words through the rest of its region.
class Follower {
 public:
  Follower(const ir::Program& program, std::span<const Pattern> patterns, ValueId round)
      : program_(program), kernel_(program.kernel), patterns_(patterns), round_(round) {}

  std::optional<ValueId> find_store(std::span<const ValueId> rest) {
    return follow(rest) ? store_ : std::nullopt;
  }

 private:
  /// What a value or a local holds. Two with one recipe were made from their words alike.
  struct Derived {
    u64 word;
    u64 recipe;
  };

  /// False once something may tell the words apart.
  bool follow(std::span<const ValueId> region) {
    return std::ranges::all_of(region, [&](ValueId id) { return follow(id); });
  }

  bool follow(ValueId id) {
    const Instruction& instruction = kernel_[id];
    const auto is_followed = [&](ValueId operand) {
      return operand == round_ || operand == line_ || derived_.contains(operand);
    };
    if (std::ranges::any_of(instruction.operands, is_followed)) {
      return is_in_step_ && follow_use(id);
    }
    const bool is_plain_branch =
        instruction.op == Op::if_ && patterns_[instruction.operands[0]].is_uniform();
    const bool is_control = instruction.op == Op::barrier || !instruction.regions.empty() ||
                            instruction.op == Op::break_;
    // Lanes may part here, or a recipe may run again.
    is_in_step_ = is_in_step_ && (is_plain_branch || !is_control);
    for (u64 side = 0; side < instruction.regions.size(); ++side) {
      const u64 outer = path_;
      path_ = is_plain_branch ? number_of({outer, instruction.operands[0], side}) : outer;
      if (!follow(instruction.regions[side])) {
        return false;
      }
      path_ = outer;
    }
    return true;
  }

  bool follow_use(ValueId id) {
    const Instruction& use = kernel_[id];
    if (use.op == Op::extract && use.operands[0] == round_) {
      derived_[id] = {use.immediate, 0};
      return true;
    }
    if (use.op == Op::store) {
      const bool is_first = !store_.has_value();
      store_ = id;
      return is_first && use.operands[1] == line_ && !derived_.contains(use.operands[0]);
    }
    if (use.op == Op::make_line && !line_ && gathers_the_words(use)) {
      line_ = id;
      return true;
    }
    const std::optional<Derived> result = is_lane_wise(use) ? derive(use) : std::nullopt;
    if (!result) {
      return false;
    }
    if (use.op == Op::write) {
      // Another local would outlive the region, or be uniform.
      const bool is_own = derived_.contains(use.operands[0]);
      derived_[use.operands[0]] = *result;
      return is_own;
    }
    derived_[id] = *result;
    return true;
  }

  bool is_lane_wise(const Instruction& use) const {
    const OpKind kind = ir::info(use.op).kind;
    if (use.op == Op::load) {
      return program_.parameters[use.immediate].access == Access::read;
    }
    return ir::is_scalar_operation(use.op) || kind == OpKind::select || kind == OpKind::make_line ||
           kind == OpKind::extract || kind == OpKind::lookup || kind == OpKind::local ||
           kind == OpKind::read || kind == OpKind::write;
  }

  /// Nothing, unless each operand is uniform or comes from one and the same word.
  std::optional<Derived> derive(const Instruction& use) {
    std::vector<u64> recipe = {static_cast<u64>(use.op), static_cast<u64>(use.type.scalar),
                               static_cast<u64>(use.type.width), use.immediate,
                               use.op == Op::write ? path_ : 0};
    std::optional<u64> word;
    for (const ValueId operand : use.operands) {
      const auto found = derived_.find(operand);
      if (found != derived_.end() && word.value_or(found->second.word) == found->second.word) {
        word = found->second.word;
        recipe.insert(recipe.end(), {1, found->second.recipe});
      } else if (patterns_[operand].is_uniform()) {
        recipe.insert(recipe.end(), {0, operand});
      } else {
        return std::nullopt;
      }
    }
    return word ? std::optional(Derived{*word, number_of(recipe)}) : std::nullopt;
  }

  bool gathers_the_words(const Instruction& line) const {
    for (u64 word = 0; word < line.operands.size(); ++word) {
      const auto found = derived_.find(line.operands[word]);
      if (found == derived_.end() || found->second.word != word ||
          found->second.recipe != derived_.at(line.operands[0]).recipe) {
        return false;
      }
    }
    return line.operands.size() == ir::aes_words;
  }

  /// Equal lists get equal numbers, from 1 on.
  u64 number_of(const std::vector<u64>& list) {
    return numbers_.try_emplace(list, numbers_.size() + 1).first->second;
  }

  const ir::Program& program_;
  const ir::Function& kernel_;
  std::span<const Pattern> patterns_;
  ValueId round_;
  std::map<ValueId, Derived> derived_;
  std::map<std::vector<u64>, u64> numbers_;
  /// The number of the uniform branches that lead from the round's region to here.
  u64 path_ = 0;
  bool is_in_step_ = true;
  std::optional<ValueId> line_;
  std::optional<ValueId> store_;
};

/// What comes after an instruction in its own region, which is all that can see it.
std::span<const ValueId> rest_of_region(const ir::Function& kernel, const ir::Region& region,
                                        ValueId id) {
  // Ids follow the code's order.
  const auto after = std::ranges::upper_bound(region, id);
  if (after == region.begin()) {
    return {};
  }
  if (*(after - 1) == id) {
    return {after, region.end()};
  }
  for (const ir::Region& nested : kernel[*(after - 1)].regions) {
    if (const auto rest = rest_of_region(kernel, nested, id); !rest.empty()) {
      return rest;
    }
  }
  return {};
}

}  // namespace

std::optional<ValueId> find_store_of_blocks(const ir::Program& program,
                                            std::span<const Pattern> patterns, ValueId round) {
  return Follower(program, patterns, round)
      .find_store(rest_of_region(program.kernel, program.kernel.body, round));
}

}  // namespace variate::codegen::llvm
