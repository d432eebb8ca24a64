#include "variate/codegen/spirv/operations.hpp"

#include "variate/ir/core/operator_table.hpp"

namespace variate::codegen::spirv {
namespace {

using ir::Op;

/// An operation's instruction for each kind of operand. One that does not start with "Op" is from
/// GLSL.std.450. Where one is empty, the operation does not exist or legalize has replaced it.
struct Opcodes {
  std::string_view for_unsigned;
  std::string_view for_signed;
  std::string_view for_float = {};
  std::string_view for_bool = {};
};

constexpr ir::OperatorTable<Opcodes> opcodes = {
    {Op::add, {"OpIAdd", "OpIAdd", "OpFAdd"}},
    {Op::sub, {"OpISub", "OpISub", "OpFSub"}},
    {Op::mul, {"OpIMul", "OpIMul", "OpFMul"}},
    {Op::div, {"OpUDiv", "OpSDiv", "OpFDiv"}},
    {Op::rem, {"OpUMod", {}}},
    {Op::mul_hi, {"OpUMulExtended", "OpSMulExtended"}},
    {Op::min, {"UMin", "SMin"}},
    {Op::max, {"UMax", "SMax"}},
    {Op::neg, {"OpSNegate", "OpSNegate", "OpFNegate"}},
    {Op::abs, {{}, {}, "FAbs"}},
    {Op::fma, {{}, {}, "Fma"}},
    {Op::sqrt, {{}, {}, "Sqrt"}},
    {Op::floor, {{}, {}, "Floor"}},
    {Op::round, {{}, {}, "RoundEven"}},
    {Op::bit_and, {"OpBitwiseAnd", "OpBitwiseAnd", {}, "OpLogicalAnd"}},
    {Op::bit_or, {"OpBitwiseOr", "OpBitwiseOr", {}, "OpLogicalOr"}},
    {Op::bit_xor, {"OpBitwiseXor", "OpBitwiseXor", {}, "OpLogicalNotEqual"}},
    {Op::bit_not, {"OpNot", "OpNot", {}, "OpLogicalNot"}},
    {Op::shl, {"OpShiftLeftLogical", "OpShiftLeftLogical"}},
    {Op::shr, {"OpShiftRightLogical", "OpShiftRightArithmetic"}},
    {Op::rotl, {}},
    {Op::leading_zeros, {"FindUMsb", {}}},
    {Op::popcount, {"OpBitCount", {}}},
    {Op::eq, {"OpIEqual", "OpIEqual", "OpFOrdEqual", "OpLogicalEqual"}},
    {Op::ne, {"OpINotEqual", "OpINotEqual", "OpFUnordNotEqual", "OpLogicalNotEqual"}},
    {Op::lt, {"OpULessThan", "OpSLessThan", "OpFOrdLessThan"}},
    {Op::le, {"OpULessThanEqual", "OpSLessThanEqual", "OpFOrdLessThanEqual"}},
    {Op::gt, {"OpUGreaterThan", "OpSGreaterThan", "OpFOrdGreaterThan"}},
    {Op::ge, {"OpUGreaterThanEqual", "OpSGreaterThanEqual", "OpFOrdGreaterThanEqual"}},
};

std::string_view opcode_for(Op op, DType dtype) {
  const Opcodes& row = opcodes[op];
  if (is_integer(dtype)) {
    return is_signed(dtype) ? row.for_signed : row.for_unsigned;
  }
  return is_float(dtype) ? row.for_float : row.for_bool;
}

std::string_view conversion_opcode(DType to, DType from) {
  if (is_float(from) && is_float(to)) {
    return "OpFConvert";
  }
  if (is_float(from)) {
    return is_signed(to) ? "OpConvertFToS" : "OpConvertFToU";
  }
  if (is_float(to)) {
    return is_signed(from) ? "OpConvertSToF" : "OpConvertUToF";
  }
  return is_signed(from) ? "OpSConvert" : "OpUConvert";
}

Id print(Code& code, std::string_view opcode, const Id& type, Words operands,
         std::string_view name = {}) {
  if (opcode.starts_with("Op")) {
    return code.value(opcode, type, operands, name);
  }
  operands.insert(operands.begin(), {"%glsl", std::string(opcode)});
  return code.value("OpExtInst", type, operands, name);
}

Id print_plainly(Code& code, const ir::Instruction& instruction, DType from,
                 const Words& operands) {
  Module& module = code.module();
  const Op op = instruction.op;
  const DType to = instruction.type.scalar;
  const Id type = module.type(to);
  if (ir::info(op).kind == ir::OpKind::conversion) {
    const std::string_view opcode = op == Op::convert ? conversion_opcode(to, from) : "OpBitcast";
    return type == module.type(from) ? operands[0]
                                     : code.value(opcode, type, operands, instruction.name);
  }
  const std::string_view opcode = opcode_for(op, from);
  if (op == Op::mul_hi) {
    const Id pair = module.declare(type + "_pair", "OpTypeStruct " + type + " " + type);
    return code.value("OpCompositeExtract", type, {code.value(opcode, pair, operands), "1"},
                      instruction.name);
  }
  if (op == Op::leading_zeros) {
    // The top bit of 0 is at -1.
    const Id top = print(code, opcode, type, operands);
    return code.value("OpISub", type, {module.constant(to, 31), top}, instruction.name);
  }
  return print(code, opcode, type, operands, instruction.name);
}

}  // namespace

Id print_operation(Code& code, const ir::Instruction& instruction, DType from,
                   const Words& operands) {
  Id result = print_plainly(code, instruction, from, operands);
  // NoContraction is set in fast math too, as it also forbids the regrouping that would cancel
  // (x + big) - big. Conversions need it, or Mesa drops a round trip from an integer through a
  // float.
  const bool meets_float = is_float(from) || is_float(instruction.type.scalar);
  if (meets_float && instruction.op != Op::bit_cast) {
    code.module().decorate("OpDecorate " + result + " NoContraction");
  }
  return result;
}

Id print_native(Code& code, Native native, const Id& x) {
  const Id type = code.module().type(DType::f32);
  switch (native) {
    case Native::log: return print(code, "Log", type, {x});
    case Native::exp: return print(code, "Exp", type, {x});
    case Native::sin: return print(code, "Sin", type, {x});
    case Native::cos: return print(code, "Cos", type, {x});
    case Native::none: break;
  }
  throw InternalError("the function has no native form");
}

}  // namespace variate::codegen::spirv
