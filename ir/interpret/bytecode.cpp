#include "variate/ir/interpret/bytecode.hpp"

#include <algorithm>
#include <utility>

#include "variate/ir/core/evaluate.hpp"

namespace variate::ir {

/// Inlines calls, splits lines into scalars, and turns regions into jumps.
class Bytecode::Compiler {
 public:
  /// A slot for each scalar of a value.
  using Slots = std::vector<u32>;

  Compiler(Bytecode& code, const Program& program, const Function& function,
           std::vector<Slots> inputs)
      : code_(code),
        program_(program),
        function_(function),
        inputs_(std::move(inputs)),
        values_(function.instructions.size()) {}

  Slots compile() {
    add_region(function_.body);
    return function_.result ? values_[*function_.result] : Slots();
  }

 private:
  using Kind = Step::Kind;

  void add_region(const Region& region) {
    for (const ValueId id : region) {
      const Instruction& instruction = function_[id];
      std::vector<Slots> operands;
      operands.reserve(instruction.operands.size());
      for (const ValueId operand : instruction.operands) {
        operands.push_back(values_[operand]);
      }
      if (instruction.type == Type::none()) {
        add_statement(instruction, operands);
      } else {
        values_[id] = add_value(instruction, operands);
      }
    }
  }

  void add_statement(const Instruction& instruction, const std::vector<Slots>& operands) {
    const u32 never = code_.result_ - 1;
    if (instruction.op == Op::if_) {
      const u32 to_else = add({Kind::jump_unless, 0, {operands[0][0]}});
      add_region(instruction.regions[0]);
      const u32 to_end = add({Kind::jump_unless, 0, {never}});
      land(to_else);
      add_region(instruction.regions[1]);
      land(to_end);
    } else if (instruction.op == Op::loop) {
      const u32 top = code_.steps_.size();
      const std::vector<u32> outer_breaks = std::exchange(breaks_, {});
      add_region(instruction.regions[0]);
      add({Kind::jump_unless, top, {never}});
      for (const u32 jump : std::exchange(breaks_, outer_breaks)) {
        land(jump);
      }
    } else if (instruction.op == Op::break_) {
      breaks_.push_back(add({Kind::jump_unless, 0, {never}}));
    } else if (instruction.op == Op::write) {
      for (std::size_t k = 0; k < operands[0].size(); ++k) {
        add({Kind::copy, operands[0][k], {operands[1][k]}});
      }
    } else if (instruction.op == Op::store) {
      add({Kind::copy, code_.result_, {operands[1][0]}});
    } else {
      refuse(instruction);
    }
  }

  Slots add_value(const Instruction& instruction, const std::vector<Slots>& operands) {
    const u64 number = instruction.immediate;
    if (instruction.op == Op::input) {
      return inputs_[number];
    }
    if (instruction.op == Op::call) {
      return Compiler(code_, program_, program_.functions[number], operands).compile();
    }
    Slots slots;
    for (int k = 0; k < instruction.type.width; ++k) {
      slots.push_back(add_scalar(instruction, operands, k));
    }
    return slots;
  }

  /// The slot of the value's scalar `k`.
  u32 add_scalar(const Instruction& instruction, const std::vector<Slots>& operands, int k) {
    const Op op = instruction.op;
    if (op == Op::argument) {
      return instruction.immediate;
    }
    if (op == Op::make_line || op == Op::extract || op == Op::bit_cast) {
      return op == Op::make_line ? operands[k][0] : operands[0][instruction.immediate];
    }
    const u32 slot = code_.initial_.size();
    code_.initial_.push_back(instruction.immediate);
    if (is_scalar_operation(op)) {
      Step step{Kind::evaluate,
                slot,
                {},
                op,
                instruction.type.scalar,
                function_[instruction.operands[0]].type.scalar};
      std::ranges::transform(operands, step.operands.begin(), [](auto& each) { return each[0]; });
      add(step);
    } else if (op == Op::select) {
      add({Kind::select, slot, {operands[0][0], operands[1][k], operands[2][k]}});
    } else if (op == Op::local || op == Op::read) {
      add({Kind::copy, slot, {operands[0][k]}});
    } else if (op == Op::lookup) {
      add({Kind::lookup, slot, {operands[0][0], add_column(instruction.immediate, k)}});
    } else if (op != Op::constant) {
      refuse(instruction);
    }
    return slot;
  }

  u32 add_column(u64 table_number, int column) {
    const Table& table = program_.tables[table_number];
    std::vector<u64>& bits = code_.columns_.emplace_back(table.rows());
    for (std::size_t row = 0; row < bits.size(); ++row) {
      bits[row] = table.bits[row * table.row.width + column];
    }
    return code_.columns_.size() - 1;
  }

  u32 add(const Step& step) {
    code_.steps_.push_back(step);
    return code_.steps_.size() - 1;
  }

  /// Points a jump at the next step.
  void land(u32 jump) { code_.steps_[jump].target = code_.steps_.size(); }

  [[noreturn]] static void refuse(const Instruction& instruction) {
    throw KernelError(instruction.where, "the host cannot evaluate " +
                                             std::string(info(instruction.op).name) +
                                             "; compute from the parameters alone");
  }

  Bytecode& code_;
  const Program& program_;
  const Function& function_;
  std::vector<Slots> inputs_;
  std::vector<Slots> values_;
  /// The jumps that leave the innermost loop.
  std::vector<u32> breaks_;
};

Bytecode::Bytecode(const Program& program)
    : initial_(program.parameters.size() + 1), result_(program.parameters.size()) {
  Compiler(*this, program, program.kernel, {}).compile();
}

u64 Bytecode::run(std::span<const u64> arguments, std::vector<u64>& slots) const {
  slots = initial_;
  std::ranges::copy(arguments, slots.begin());
  for (std::size_t next = 0; next < steps_.size();) {
    const Step& step = steps_[next++];
    const auto [a, b, c] = step.operands;
    switch (step.kind) {
      case Step::Kind::evaluate:
        slots[step.target] =
            evaluate(step.op, step.result, step.operand, {slots[a], slots[b], slots[c]});
        break;
      case Step::Kind::select: slots[step.target] = slots[slots[a] != 0 ? b : c]; break;
      case Step::Kind::copy: slots[step.target] = slots[a]; break;
      case Step::Kind::lookup:
        slots[step.target] = columns_[b][std::min<u64>(slots[a], columns_[b].size() - 1)];
        break;
      case Step::Kind::jump_unless: next = slots[a] != 0 ? next : step.target; break;
    }
  }
  return slots[result_];
}

}  // namespace variate::ir
