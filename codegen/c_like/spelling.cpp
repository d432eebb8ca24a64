#include "variate/codegen/c_like/spelling.hpp"

#include <array>
#include <utility>

#include "variate/codegen/c_like/inlining.hpp"
#include "variate/codegen/c_like/value_names.hpp"

namespace variate::codegen {
namespace {

using ir::Instruction;
using ir::Op;
using ir::OpKind;
using ir::ValueId;

/// Masks and magic numbers read best in hex, counts and round numbers in decimal.
Radix radix_for(const Instruction& constant, Op user) {
  const u64 bits = constant.immediate;
  const bool is_mask = user == Op::bit_and || user == Op::bit_or || user == Op::bit_xor;
  const bool is_magic = is_unsigned(constant.type.scalar) && bits >= 0xffff && bits % 1000 != 0;
  return (is_mask && bits > 9) || is_magic ? Radix::hex : Radix::decimal;
}

/// The comparison that is true whenever `op` is false. With a NaN, only == and != have one.
std::optional<Op> opposite(Op op, DType dtype) {
  if (op == Op::eq || op == Op::ne) {
    return op == Op::eq ? Op::ne : Op::eq;
  }
  for (const auto& [one, other] : {std::pair(Op::lt, Op::ge), std::pair(Op::le, Op::gt)}) {
    if (is_integer(dtype) && (op == one || op == other)) {
      return op == one ? other : one;
    }
  }
  return std::nullopt;
}

std::set<std::vector<ValueId>> operands_of_mul_hi(const ir::Function& function) {
  std::set<std::vector<ValueId>> pairs;
  for (const Instruction& instruction : function.instructions) {
    if (instruction.op == Op::mul_hi) {
      pairs.insert(instruction.operands);
    }
  }
  return pairs;
}

}  // namespace

Spelling::Spelling(const ir::Program& program, const ir::Function& function, const Scope& scope,
                   const Dialect& dialect)
    : program_(program),
      function_(function),
      scope_(scope),
      dialect_(dialect),
      mul_hi_operands_(operands_of_mul_hi(function)),
      known_(ir::known_bits(function)),
      hints_(suggest_names(program, function)),
      identifiers_(function.instructions.size()),
      inlined_(function.instructions.size()) {
  std::vector<Widths> widths;
  widths.reserve(hints_.size());
  for (ValueId id = 0; id < hints_.size(); ++id) {
    widths.push_back({.own = own_width(id), .name = hints_[id].size()});
  }
  inlined_ = choose_inlined(function, widths);
}

Expression Spelling::use(ValueId id) const {
  return inlined_[id] ? spell(function_[id]) : Expression{identifiers_[id]};
}

Expression Spelling::negation(ValueId id) const {
  Instruction condition = function_[id];
  if (inlined_[id] && condition.op == Op::bit_not) {
    return use(condition.operands[0]);
  }
  if (inlined_[id] && ir::info(condition.op).kind == ir::OpKind::comparison) {
    if (const std::optional<Op> op = opposite(condition.op, operand_dtype(condition))) {
      condition.op = *op;
      return spell(condition);
    }
  }
  return prefix("!", use(id));
}

Array Spelling::array_of(const Instruction& access) const {
  Array array =
      (ir::uses_shared_array(access.op) ? scope_.shared : scope_.parameters)[access.immediate];
  array.is_aligned = access.is_aligned;
  return array;
}

Expression Spelling::operand(ValueId id, Op user) const {
  const Instruction& value = function_[id];
  Expression expression = inlined_[id] && value.op == Op::constant ? literal(value, user) : use(id);
  expression.at_most = known_[id].at_most;
  expression.width = value.type.width;
  return expression;
}

Expression Spelling::spell(const Instruction& instruction) const {
  const u64 number = instruction.immediate;
  std::vector<Expression> x;
  x.reserve(instruction.operands.size());
  for (const ValueId id : instruction.operands) {
    x.push_back(operand(id, instruction.op));
  }
  switch (ir::info(instruction.op).kind) {
    case OpKind::constant: return literal(instruction, Op::constant);
    case OpKind::argument: return dialect_.argument(scope_, number);
    case OpKind::buffer_size: return {scope_.buffer_sizes[number]};
    case OpKind::input: return {scope_.inputs[number]};
    case OpKind::workgroup_index:
    case OpKind::local_index:
    case OpKind::arithmetic:
    case OpKind::comparison:
    case OpKind::conversion:
    case OpKind::subgroup:
    case OpKind::select:
    case OpKind::make_line:
    case OpKind::extract:
      return instruction.op == Op::mul
                 ? spell_mul(instruction, x)
                 : dialect_.operation(instruction, operand_dtype(instruction), x);
    case OpKind::lookup: {
      const ir::Table& table = program_.tables[number];
      const Expression last = dialect_.literal(DType::u32, table.rows() - 1, Radix::decimal);
      const bool is_inside = x[0].at_most < table.rows();
      return dialect_.lookup(table, scope_.tables[number],
                             is_inside ? x[0] : invoke("min", {x[0], last}));
    }
    case OpKind::call: return spell_call(number, x);
    case OpKind::aes_round: throw InternalError("rounds of AES are emulated");
    case OpKind::read:
    case OpKind::local: return x[0];
    case OpKind::write: return {assignment(x[0], x[1])};
    case OpKind::load: return dialect_.load(instruction.type, array_of(instruction), x[0]);
    case OpKind::store:
      return {dialect_.store(function_[instruction.operands[1]].type, array_of(instruction), x[0],
                             x[1])};
    case OpKind::atomic:
      return dialect_.atomic(instruction.atomic, instruction.type.scalar, array_of(instruction), x);
    case OpKind::barrier: return {dialect_.barrier()};
    case OpKind::control: return {"break;"};
  }
  throw InternalError("an unknown kind of opcode");
}

Expression Spelling::spell_mul(const Instruction& mul, Operands factors) const {
  const DType dtype = mul.type.scalar;
  std::optional<Expression> shared;
  if (mul_hi_operands_.contains(mul.operands)) {
    shared = dialect_.mul_beside_mul_hi(dtype, factors);
  } else if (mul_hi_operands_.contains({mul.operands[1], mul.operands[0]})) {
    shared = dialect_.mul_beside_mul_hi(dtype, std::array{factors[1], factors[0]});
  }
  return shared ? *shared : dialect_.operation(mul, dtype, factors);
}

Expression Spelling::spell_call(u64 number, Operands arguments) const {
  const ir::Function& callee = program_.functions[number];
  if (program_.math == Math::fast && callee.native != Native::none) {
    if (const std::optional<Expression> native = dialect_.native(callee.native, arguments[0])) {
      return *native;
    }
  }
  return invoke(callee.is_intrinsic ? callee.name : scope_.functions[number], arguments);
}

Expression Spelling::literal(const Instruction& constant, Op user) const {
  Expression expression =
      dialect_.literal(constant.type.scalar, constant.immediate, radix_for(constant, user));
  expression.constant = constant.immediate;
  return expression;
}

DType Spelling::operand_dtype(const Instruction& instruction) const {
  const bool has_operand = !instruction.operands.empty();
  return (has_operand ? function_[instruction.operands[0]] : instruction).type.scalar;
}

/// This runs while nothing is inlined and nothing is declared, so all operands are blank.
std::size_t Spelling::own_width(ValueId id) const {
  const Instruction& instruction = function_[id];
  return ir::is_statement(instruction.op) ? 0 : spell(instruction).text.size();
}

}  // namespace variate::codegen
