#include "variate/ir/build/fold.hpp"

#include "variate/ir/core/bits.hpp"
#include "variate/ir/core/evaluate.hpp"

namespace variate::ir {
namespace {

using Folded = std::optional<ValueId>;

void become_constant(Instruction& instruction, u64 bits) {
  instruction.op = Op::constant;
  instruction.operands.clear();
  instruction.immediate = bits;
  instruction.name.clear();
}

bool fold_constants(const Function& function, Instruction& instruction) {
  std::array<u64, 3> operands{};
  for (std::size_t k = 0; k < instruction.operands.size(); ++k) {
    const std::optional<u64> bits = function.constant_bits(instruction.operands[k]);
    if (!bits) {
      return false;
    }
    operands[k] = *bits;
  }
  const DType from = function[instruction.operands[0]].type.scalar;
  become_constant(instruction, evaluate(instruction.op, instruction.type.scalar, from, operands));
  return true;
}

bool commutes(Op op) {
  return op == Op::add || op == Op::mul || op == Op::mul_hi || op == Op::bit_and ||
         op == Op::bit_or || op == Op::bit_xor;
}

/// Whether `x op bits` is x.
bool is_identity(Op op, DType dtype, u64 bits) {
  if (op == Op::mul || op == Op::div) {
    return bits == 1;
  }
  if (op == Op::bit_and) {
    return bits == all_ones(dtype);
  }
  const bool shifts = op == Op::shl || op == Op::shr || op == Op::rotl;
  return bits == 0 &&
         (shifts || op == Op::add || op == Op::sub || op == Op::bit_or || op == Op::bit_xor);
}

/// Whether `x op bits` is bits.
bool absorbs(Op op, DType dtype, u64 bits) {
  if (op == Op::mul || op == Op::mul_hi || op == Op::bit_and) {
    return bits == 0;
  }
  return op == Op::bit_or && bits == all_ones(dtype);
}

Folded fold_integers(const Function& function, Instruction& instruction) {
  const Op op = instruction.op;
  const DType dtype = instruction.type.scalar;
  ValueId left = instruction.operands[0];
  ValueId right = instruction.operands[1];
  if (commutes(op) && function.constant_bits(left)) {
    std::swap(left, right);
  }
  const std::optional<u64> bits = function.constant_bits(right);
  if (!bits) {
    return std::nullopt;
  }
  if (is_identity(op, dtype, *bits)) {
    return left;
  }
  if (absorbs(op, dtype, *bits)) {
    return right;
  }
  if (op == Op::rem && *bits == 1) {
    become_constant(instruction, 0);
  }
  return std::nullopt;
}

Folded fold_conversion(const Function& function, const Instruction& instruction) {
  const ValueId source = instruction.operands[0];
  const Instruction& inner = function[source];
  if (inner.type == instruction.type) {
    return source;
  }
  if (inner.op != instruction.op || function[inner.operands[0]].type != instruction.type) {
    return std::nullopt;
  }
  const bool was_widened = is_integer(instruction.type.scalar) && is_integer(inner.type.scalar) &&
                           bits_of(inner.type.scalar) >= bits_of(instruction.type.scalar);
  return inner.op == Op::bit_cast || was_widened ? Folded(inner.operands[0]) : std::nullopt;
}

Folded fold_select(const Function& function, const Instruction& instruction) {
  const auto& operands = instruction.operands;
  if (const std::optional<u64> condition = function.constant_bits(operands[0])) {
    return operands[*condition != 0 ? 1 : 2];
  }
  return operands[1] == operands[2] ? Folded(operands[1]) : std::nullopt;
}

/// A line that is put together again from its own elements.
Folded fold_make_line(const Function& function, const Instruction& instruction) {
  const Instruction& first = function[instruction.operands[0]];
  if (first.op != Op::extract || function[first.operands[0]].type != instruction.type) {
    return std::nullopt;
  }
  for (std::size_t k = 0; k < instruction.operands.size(); ++k) {
    const Instruction& element = function[instruction.operands[k]];
    if (element.op != Op::extract || element.operands != first.operands || element.immediate != k) {
      return std::nullopt;
    }
  }
  return first.operands[0];
}

/// An operation that commutes need not have its two operands put in order first.
void drop_swap(const Function& function, Instruction& instruction) {
  const Instruction& a = function[instruction.operands[0]];
  const Instruction& b = function[instruction.operands[1]];
  if (a.op == Op::select && b.op == Op::select && a.operands[0] == b.operands[0] &&
      a.operands[1] == b.operands[2] && a.operands[2] == b.operands[1]) {
    instruction.operands = {a.operands[2], a.operands[1]};
  }
}

Folded fold_scalar_operation(const Function& function, Instruction& instruction) {
  if (fold_constants(function, instruction)) {
    return std::nullopt;
  }
  if (commutes(instruction.op)) {
    drop_swap(function, instruction);
  }
  const OpInfo& op = info(instruction.op);
  if (op.kind == OpKind::conversion) {
    return fold_conversion(function, instruction);
  }
  const Instruction& first = function[instruction.operands[0]];
  if (op.op == Op::bit_not && first.op == Op::bit_not) {
    return first.operands[0];
  }
  if (op.kind == OpKind::arithmetic && op.arity == 2 && !is_float(instruction.type.scalar)) {
    return fold_integers(function, instruction);
  }
  return std::nullopt;
}

}  // namespace

std::optional<ValueId> fold(const Function& function, Instruction& instruction) {
  const Op op = instruction.op;
  if (op == Op::select) {
    return fold_select(function, instruction);
  }
  if (op == Op::make_line) {
    return fold_make_line(function, instruction);
  }
  if (op == Op::extract) {
    const Instruction& line = function[instruction.operands[0]];
    return line.op == Op::make_line ? Folded(line.operands[instruction.immediate]) : std::nullopt;
  }
  return is_scalar_operation(op) ? fold_scalar_operation(function, instruction) : std::nullopt;
}

}  // namespace variate::ir
