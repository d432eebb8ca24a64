#include "variate/ir/core/typing.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "variate/ir/core/aes.hpp"
#include "variate/ir/core/bits.hpp"

namespace variate::ir {
namespace {

constexpr Type boolean{DType::boolean};
constexpr Type index32{DType::u32};
constexpr Type index64{DType::u64};

using Types = std::vector<Type>;

bool converts(Op op, DType to, DType from) {
  if (op == Op::bit_cast) {
    return bits_of(to) == bits_of(from);
  }
  if (is_narrow_float(to) || is_narrow_float(from)) {
    return to == DType::f32 || from == DType::f32;
  }
  return true;
}

bool fits_scalar_operation(const Instruction& instruction, const Types& operands) {
  const OpInfo& op = info(instruction.op);
  const Type first = operands.front();
  if (first.is_line() || std::ranges::count(operands, first) != op.arity ||
      !contains(op.domain, first.scalar)) {
    return false;
  }
  if (op.kind == OpKind::conversion) {
    return instruction.type.width == 1 && converts(op.op, instruction.type.scalar, first.scalar);
  }
  return instruction.type == (op.kind == OpKind::comparison ? boolean : first);
}

bool fits_atomic(const Instruction& instruction, DType dtype, Type index, const Types& operands) {
  Types expected(instruction.atomic == Atomic::compare_exchange ? 3 : 2, Type{dtype});
  expected[0] = index;
  return size_of(dtype) >= 4 && instruction.type == Type{dtype} && operands == expected;
}

bool fits_access(const Program& program, const Instruction& instruction, const Types& operands) {
  const u64 number = instruction.immediate;
  const bool is_shared = uses_shared_array(instruction.op);
  if (number >= (is_shared ? program.shared.size() : program.parameters.size())) {
    return false;
  }
  const DType dtype = is_shared ? program.shared[number].dtype : program.parameters[number].dtype;
  const Access access = is_shared ? Access::read_write : program.parameters[number].access;
  const Type index = is_shared ? index32 : index64;
  if (info(instruction.op).kind == OpKind::atomic) {
    return access == Access::read_write && fits_atomic(instruction, dtype, index, operands);
  }
  const bool loads = is_read(instruction.op);
  const Type moved = loads ? instruction.type : operands[1];
  return (access == Access::read_write || access == (loads ? Access::read : Access::write)) &&
         operands[0] == index && moved.scalar == dtype;
}

bool fits_call(const Function& callee, Type type, const Types& operands) {
  return type == callee.result_type() &&
         std::ranges::equal(operands, callee.inputs, {}, {}, &Input::type);
}

bool fits(const Program& program, const Function& function, const Instruction& instruction,
          const Types& operands) {
  const Type type = instruction.type;
  const u64 number = instruction.immediate;
  const bool is_parameter = number < program.parameters.size();
  switch (info(instruction.op).kind) {
    case OpKind::constant: return type.width == 1 && number <= all_ones(type.scalar);
    case OpKind::argument:
      return is_parameter && !program.parameters[number].is_buffer() &&
             type == Type{program.parameters[number].dtype};
    case OpKind::buffer_size:
      return is_parameter && program.parameters[number].is_buffer() && type == index64;
    case OpKind::input:
      return number < function.inputs.size() && type == function.inputs[number].type;
    case OpKind::workgroup_index:
    case OpKind::local_index: return type == index32;
    case OpKind::arithmetic:
    case OpKind::comparison:
    case OpKind::conversion: return fits_scalar_operation(instruction, operands);
    case OpKind::select: return operands == Types{boolean, type, type};
    case OpKind::make_line:
      return type.is_line() && operands == Types(type.width, Type{type.scalar});
    case OpKind::extract:
      return operands[0].is_line() && number < static_cast<u64>(operands[0].width) &&
             type == Type{operands[0].scalar};
    case OpKind::lookup:
      return number < program.tables.size() && operands[0] == index32 &&
             type == program.tables[number].row;
    case OpKind::call:
      return number < program.functions.size() &&
             fits_call(program.functions[number], type, operands);
    case OpKind::aes_round:
      return number <= 1 && type == Type{DType::u32, aes_words} && operands == Types{type, type};
    case OpKind::subgroup:
      return std::has_single_bit(number) && number <= max_subgroup_width && type == index32 &&
             operands == (instruction.op == Op::ballot ? Types{boolean} : Types{type, type});
    case OpKind::read:
    case OpKind::local: return type == operands[0];
    case OpKind::write: return operands[0] == operands[1];
    case OpKind::load:
    case OpKind::store:
    case OpKind::atomic: return fits_access(program, instruction, operands);
    case OpKind::barrier: return true;
    case OpKind::control: return instruction.op != Op::if_ || operands[0] == boolean;
  }
  return false;
}

std::string_view advice(const OpInfo& op) {
  if (op.op == Op::bit_cast) {
    return "both types need the same size; use cast to convert a value";
  }
  if (op.op == Op::aes_round) {
    return "it needs two lines of four u32";
  }
  if (op.kind == OpKind::atomic) {
    return "it needs an InOut or a Shared, and an operand of the same type";
  }
  switch (op.domain) {
    case Domain::comparable: return "it needs operands of one type; cast one of them";
    case Domain::number: return "it needs integers or floats of one type; cast them";
    case Domain::integer: return "it needs integers of one type; cast or bit_cast them";
    case Domain::logical: return "it needs integers or bools of one type; cast or bit_cast them";
    case Domain::real: return "it needs floats of one type; cast them";
    case Domain::any: break;
  }
  return "make the types and line sizes agree";
}

std::string mismatch(const Instruction& instruction, const Types& operands) {
  const OpInfo& op = info(instruction.op);
  std::vector<std::string> names;
  names.reserve(operands.size());
  for (const Type type : operands) {
    names.push_back(name_of(type));
  }
  const std::string target =
      op.kind == OpKind::conversion ? " to " + name_of(instruction.type) : "";
  return fmt::format("cannot apply '{}' to ({}){}: {}", op.symbol.empty() ? op.name : op.symbol,
                     fmt::join(names, ", "), target, advice(op));
}

}  // namespace

std::string type_error(const Program& program, const Function& function,
                       const Instruction& instruction) {
  const OpInfo& op = info(instruction.op);
  if (op.arity >= 0 && instruction.operands.size() != static_cast<std::size_t>(op.arity)) {
    return fmt::format("'{}' takes {} operands", op.name, op.arity);
  }
  const bool has_value = op.kind != OpKind::write && op.kind != OpKind::store &&
                         op.kind != OpKind::barrier && op.kind != OpKind::control;
  const int width = instruction.type.width;
  if (has_value ? width < 1 || width > 2 * max_line_size : width != 0) {
    return fmt::format("a line holds 1 to {} values, not {}", max_line_size, width);
  }
  Types operands;
  operands.reserve(instruction.operands.size());
  for (const ValueId id : instruction.operands) {
    const bool wants_local = operands.empty() && (op.op == Op::read || op.op == Op::write);
    if ((function[id].op == Op::local) != wants_local || function[id].type == Type::none()) {
      return fmt::format("operand {} of '{}' is of the wrong kind", operands.size(), op.name);
    }
    operands.push_back(function[id].type);
  }
  return fits(program, function, instruction, operands) ? "" : mismatch(instruction, operands);
}

bool needs_kernel(Op op) {
  return uses_buffer(op) || uses_shared_array(op) || info(op).reach == Reach::all ||
         (is_leaf(op) && op != Op::constant && op != Op::input);
}

}  // namespace variate::ir
