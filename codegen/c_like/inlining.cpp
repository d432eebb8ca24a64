#include "variate/codegen/c_like/inlining.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

namespace variate::codegen {
namespace {

using ir::Effect;
using ir::Instruction;
using ir::Op;
using ir::ValueId;

/// In characters. This exceeds the page, since a wrapped line reads better than a meaningless name.
constexpr std::size_t max_width = 120;
constexpr std::size_t widest_repeated = 16;
constexpr int most_repeats = 2;

constexpr ValueId no_loop = ~ValueId{0};

class Inliner {
 public:
  Inliner(const ir::Function& function, std::span<const Widths> widths)
      : function_(function), widths_(widths), values_(function.instructions.size()) {}

  std::vector<bool> run() && {
    survey(function_.body, no_loop);
    if (function_.result) {
      values_[*function_.result].uses += 1;
      values_[*function_.result].last_use = order_.size();
    }
    for (const ValueId id : order_) {
      limit_width(id);
      values_[id].inlined = is_candidate(id);
    }
    // Backwards, since a value is evaluated wherever its inlined users end up.
    for (const ValueId id : std::views::reverse(order_)) {
      settle(id);
    }

    std::vector<bool> inlined(values_.size());
    for (const ValueId id : order_) {
      inlined[id] = values_[id].inlined;
    }
    return inlined;
  }

 private:
  /// Places count instructions in the order in which they are printed.
  struct Facts {
    std::size_t place = 0;
    std::size_t end = 0;  ///< The place after its regions.
    ValueId loop = no_loop;
    int uses = 0;
    bool used_in_inner_loop = false;
    bool taken_apart = false;
    std::size_t last_use = 0;
    std::size_t width = 0;
    bool inlined = false;
  };

  void survey(const ir::Region& region, ValueId loop) {
    for (const ValueId id : region) {
      const Instruction& instruction = function_[id];
      values_[id].place = order_.size();
      values_[id].loop = loop;
      for (const ValueId operand : instruction.operands) {
        values_[operand].uses += 1;
        values_[operand].used_in_inner_loop |= values_[operand].loop != loop;
        values_[operand].taken_apart |= instruction.op == Op::extract;
      }
      note_changes(instruction, order_.size());
      order_.push_back(id);
      for (const ir::Region& nested : instruction.regions) {
        survey(nested, instruction.op == Op::loop ? id : loop);
      }
      values_[id].end = order_.size();
    }
  }

  /// A barrier stands for the stores of all the other invocations.
  void note_changes(const Instruction& instruction, std::size_t place) {
    const Effect effect = ir::info(instruction.op).effect;
    if (instruction.op == Op::write) {
      writes_[instruction.operands[0]].push_back(place);
    }
    if (effect == Effect::writes_buffer || effect == Effect::synchronizes) {
      stores_.push_back(place);
    }
    if (effect == Effect::writes_shared || effect == Effect::synchronizes) {
      shared_stores_.push_back(place);
    }
  }

  /// The places at which what it reads may change. Buffers may overlap, so any store may change any
  /// load.
  const std::vector<std::size_t>& changes_to(const Instruction& read) {
    if (ir::uses_buffer(read.op)) {
      return stores_;
    }
    return ir::uses_shared_array(read.op) ? shared_stores_ : writes_[read.operands[0]];
  }

  /// Whether it is printed as a literal, a name or an element of one, and so costs nothing.
  bool is_free(ValueId id) const {
    const Op op = function_[id].op;
    return ir::is_leaf(op) || op == Op::read || op == Op::extract;
  }

  /// Whether it reads better written out again than under a name that nobody chose: a short
  /// operation on leaves, such as `a >> 16u`, or a pair of them.
  bool is_trivial(ValueId id) const {
    const Instruction& value = function_[id];
    const auto is_leaf = [&](ValueId operand) {
      const Instruction& x = function_[operand];
      const Op op = x.op == Op::extract ? function_[x.operands[0]].op : x.op;
      return ir::is_leaf(op);
    };
    if (!std::ranges::all_of(value.operands, is_leaf) || values_[id].taken_apart) {
      return false;
    }
    if (value.op == Op::make_line) {
      return value.type.width == 2;
    }
    const bool is_short = values_[id].width <= widest_repeated;
    return is_integer(value.type.scalar) && ir::is_scalar_operation(value.op) && is_short &&
           (value.op == Op::convert || values_[id].uses <= most_repeats);
  }

  bool is_candidate(ValueId id) const {
    const Instruction& instruction = function_[id];
    if (ir::is_statement(instruction.op) ||
        (!ir::is_leaf(instruction.op) && !instruction.name.empty())) {
      return false;
    }
    const Facts& facts = values_[id];
    return is_free(id) || is_trivial(id) ||
           (facts.uses == 1 && !facts.used_in_inner_loop && !facts.taken_apart);
  }

  std::size_t width_in_use(ValueId id) const {
    return values_[id].inlined ? values_[id].width : widths_[id].name;
  }

  /// Declares the widest operands until the instruction fits on a line.
  void limit_width(ValueId id) {
    const Instruction& instruction = function_[id];
    std::size_t& width = values_[id].width;
    width = widths_[id].own;
    std::vector<ValueId> movable;
    for (const ValueId operand : instruction.operands) {
      width += width_in_use(operand);
      if (values_[operand].inlined && !is_free(operand) && !is_trivial(operand)) {
        movable.push_back(operand);
      }
    }
    const auto width_then_id = [&](ValueId x) { return std::pair(values_[x].width, x); };
    std::ranges::sort(movable, std::greater(), width_then_id);
    for (const ValueId operand : movable) {
      // The elements of a line can each have a line of text.
      if (width > max_width && instruction.op != Op::make_line) {
        width -= width_in_use(operand);
        values_[operand].inlined = false;
        width += width_in_use(operand);
      }
    }
  }

  /// Whether what `id` reads may change between its own place and its last use.
  bool goes_stale(ValueId id) {
    const Instruction& instruction = function_[id];
    if (!ir::is_read(instruction.op)) {
      return false;
    }
    const std::vector<std::size_t>& changes = changes_to(instruction);
    const auto next = std::ranges::upper_bound(changes, values_[id].place);
    return next != changes.end() && *next < values_[id].last_use;
  }

  void settle(ValueId id) {
    Facts& facts = values_[id];
    facts.inlined = facts.inlined && !goes_stale(id);
    for (const ValueId operand : function_[id].operands) {
      std::size_t use = facts.inlined ? facts.last_use : facts.place;
      // A use inside a loop happens again after all the rest of that loop.
      for (ValueId loop = facts.loop; loop != values_[operand].loop; loop = values_[loop].loop) {
        use = std::max(use, values_[loop].end);
      }
      values_[operand].last_use = std::max(values_[operand].last_use, use);
    }
  }

  const ir::Function& function_;
  std::span<const Widths> widths_;
  std::vector<Facts> values_;
  std::vector<ValueId> order_;
  std::map<ValueId, std::vector<std::size_t>> writes_;  ///< The places, for each local.
  std::vector<std::size_t> stores_;
  std::vector<std::size_t> shared_stores_;
};

}  // namespace

std::vector<bool> choose_inlined(const ir::Function& function, std::span<const Widths> widths) {
  return Inliner(function, widths).run();
}

}  // namespace variate::codegen
