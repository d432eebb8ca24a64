#include "variate/codegen/c_like/inlining.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

namespace variate::codegen {
namespace {

using ir::Instruction;
using ir::Op;
using ir::OpKind;
using ir::ValueId;

/// Widths are estimates, in characters.
constexpr std::size_t max_width = 80;
constexpr std::size_t name_width = 5;

constexpr ValueId no_loop = ~ValueId{0};

class Inliner {
 public:
  Inliner(const ir::Program& program, const ir::Function& function)
      : program_(program), function_(function), values_(function.instructions.size()) {}

  std::vector<bool> run() && {
    survey(function_.body, no_loop);
    if (function_.result) {
      values_[*function_.result].uses += 1;
      values_[*function_.result].last_use = order_.size();
    }
    for (const ValueId id : order_) {
      values_[id].inlined = is_candidate(id);
      limit_width(id);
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
    const Op op = instruction.op;
    if (op == Op::write) {
      writes_[instruction.operands[0]].push_back(place);
    }
    if (op == Op::store || op == Op::atomic || op == Op::barrier) {
      stores_.push_back(place);
    }
    if (op == Op::store_shared || op == Op::atomic_shared || op == Op::barrier) {
      shared_stores_.push_back(place);
    }
  }

  /// The places at which what it reads may change. Buffers may overlap, so any store may change any
  /// load.
  const std::vector<std::size_t>& changes_to(const Instruction& read) {
    switch (read.op) {
      case Op::load: return stores_;
      case Op::load_shared: return shared_stores_;
      default: return writes_[read.operands[0]];
    }
  }

  /// Whether it is printed as a literal, a name or an element of one, and so costs nothing.
  bool is_free(ValueId id) const {
    const Op op = function_[id].op;
    return ir::info(op).kind == OpKind::leaf || op == Op::read || op == Op::extract;
  }

  bool is_candidate(ValueId id) const {
    const Instruction& instruction = function_[id];
    const OpKind kind = ir::info(instruction.op).kind;
    if (kind == OpKind::statement || (kind != OpKind::leaf && !instruction.name.empty())) {
      return false;
    }
    const Facts& facts = values_[id];
    return is_free(id) || (facts.uses == 1 && !facts.used_in_inner_loop && !facts.taken_apart);
  }

  /// The width of an instruction's text without its operands.
  std::size_t own_width(const Instruction& instruction) const {
    const ir::OpInfo& op = ir::info(instruction.op);
    const std::size_t punctuation = 2 * instruction.operands.size();
    switch (instruction.op) {
      case Op::constant: return instruction.immediate < 100 ? 3 : 10;
      case Op::read: return 0;
      case Op::extract: return 3;
      case Op::convert: return 7;
      case Op::bit_cast: return 17;
      case Op::call: return program_.functions[instruction.immediate].name.size() + punctuation;
      case Op::lookup: return program_.tables[instruction.immediate].name.size() + 12;
      default: return op.symbol.empty() ? op.name.size() + punctuation : punctuation;
    }
  }

  std::size_t width_in_use(ValueId id) const {
    return values_[id].inlined ? values_[id].width
                               : std::max(function_[id].name.size(), name_width);
  }

  /// Declares the widest operands until the instruction fits on a line.
  void limit_width(ValueId id) {
    const Instruction& instruction = function_[id];
    std::size_t& width = values_[id].width;
    width = own_width(instruction);
    std::vector<ValueId> movable;
    for (const ValueId operand : instruction.operands) {
      width += width_in_use(operand);
      if (values_[operand].inlined && !is_free(operand)) {
        movable.push_back(operand);
      }
    }
    const auto width_then_id = [&](ValueId x) { return std::pair(values_[x].width, x); };
    std::ranges::sort(movable, std::greater(), width_then_id);
    for (const ValueId operand : movable) {
      if (width > max_width) {
        width -= width_in_use(operand);
        values_[operand].inlined = false;
        width += width_in_use(operand);
      }
    }
  }

  /// Whether what `id` reads may change between its own place and its last use.
  bool goes_stale(ValueId id) {
    const Instruction& instruction = function_[id];
    if (ir::info(instruction.op).kind != OpKind::read) {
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

  const ir::Program& program_;
  const ir::Function& function_;
  std::vector<Facts> values_;
  std::vector<ValueId> order_;
  std::map<ValueId, std::vector<std::size_t>> writes_;  ///< The places, for each local.
  std::vector<std::size_t> stores_;
  std::vector<std::size_t> shared_stores_;
};

}  // namespace

std::vector<bool> choose_inlined(const ir::Program& program, const ir::Function& function) {
  return Inliner(program, function).run();
}

}  // namespace variate::codegen
