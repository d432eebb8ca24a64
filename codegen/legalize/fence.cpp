#include "variate/codegen/legalize/fence.hpp"

#include <algorithm>
#include <utility>

#include "variate/ir/rewrite.hpp"

namespace variate::codegen {
namespace {

using ir::Instruction;
using ir::Op;
using ir::ValueId;

bool yields_real(const Instruction& instruction) {
  const bool computes = instruction.op == Op::constant ||
                        (ir::is_scalar_operation(instruction.op) && instruction.op != Op::bit_cast);
  return computes && ir::contains(ir::Domain::real, instruction.type.scalar);
}

/// Edits one function in place. A rewrite could not give it the new input that carries the zero.
class Fencer {
 public:
  Fencer(ir::Function& function, const std::vector<bool>& takes_zero)
      : function_(function), takes_zero_(takes_zero) {}

  bool is_needed() const {
    return std::ranges::any_of(function_.instructions, [&](const Instruction& instruction) {
      return yields_real(instruction) || passes_zero(instruction);
    });
  }

  /// The zero is the argument or the input of that number.
  void run(Op leaf, u64 number) {
    ir::Region body;
    zero_ = append(body, {.op = leaf, .type = {DType::u32}, .immediate = number});
    const ir::Region rest = fenced(function_.body);
    body.insert(body.end(), rest.begin(), rest.end());
    function_.body = std::move(body);
  }

 private:
  bool passes_zero(const Instruction& instruction) const {
    return instruction.op == Op::call && takes_zero_[instruction.immediate];
  }

  ValueId append(ir::Region& region, Instruction instruction) {
    function_.instructions.push_back(std::move(instruction));
    region.push_back(static_cast<ValueId>(function_.instructions.size() - 1));
    return region.back();
  }

  ir::Region fenced(const ir::Region& region) {
    ir::Region result;
    for (const ValueId id : region) {
      Instruction instruction = function_[id];
      for (ir::Region& nested : instruction.regions) {
        nested = fenced(nested);
      }
      if (passes_zero(instruction)) {
        instruction.operands.push_back(zero_);
      }
      if (instruction.op == Op::sub && yields_real(instruction) &&
          instruction.operands[0] == instruction.operands[1]) {
        // Or x - x becomes 0, even for an infinity.
        instruction.operands[1] = append(result, hidden(result, instruction.operands[1]));
      }
      if (yields_real(instruction)) {
        const std::string name = std::exchange(instruction.name, {});
        instruction = hidden(result, append(result, instruction));
        instruction.name = name;
      }
      function_.instructions[id] = std::move(instruction);
      result.push_back(id);
    }
    return result;
  }

  /// Appends all but the last of the instructions that hide a value, and returns the last.
  Instruction hidden(ir::Region& region, ValueId value) {
    const Type real = function_[value].type;
    const Type word{unsigned_like(real.scalar)};
    const ValueId zero = append(region, {.op = Op::convert, .type = word, .operands = {zero_}});
    const ValueId bits = append(region, {.op = Op::bit_cast, .type = word, .operands = {value}});
    const ValueId same =
        append(region, {.op = Op::bit_xor, .type = word, .operands = {bits, zero}});
    return {.op = Op::bit_cast, .type = real, .operands = {same}};
  }

  ir::Function& function_;
  const std::vector<bool>& takes_zero_;
  ValueId zero_ = 0;
};

}  // namespace

ir::Program fence_floats(const ir::Program& program) {
  ir::Program result = program;
  result.parameters.push_back({"zero", DType::u32});
  if (program.math == Math::fast) {
    return result;
  }
  std::vector<bool> takes_zero;
  for (ir::Function& function : result.functions) {
    Fencer fencer(function, takes_zero);
    takes_zero.push_back(fencer.is_needed());
    if (takes_zero.back()) {
      fencer.run(Op::input, function.inputs.size());
      function.inputs.push_back({"zero", {DType::u32}});
    }
  }
  Fencer(result.kernel, takes_zero).run(Op::argument, program.parameters.size());
  return ir::rewrite(result, nullptr);
}

}  // namespace variate::codegen
