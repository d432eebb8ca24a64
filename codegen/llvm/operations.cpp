#include "variate/codegen/llvm/operations.hpp"

#include <cmath>

#include "variate/codegen/llvm/multiply.hpp"
#include "variate/ir/core/bits.hpp"
#include "variate/ir/support/error.hpp"

namespace variate::codegen::llvm {
namespace {

using ir::Op;

u64 sign_bit(DType dtype) {
  return u64{1} << (bits_of(dtype) - 1);
}

std::string predicate(Op op, DType dtype) {
  std::string name(ir::info(op).name);
  if (is_float(dtype)) {
    return (op == Op::ne ? "u" : "o") + name;
  }
  if (op == Op::eq || op == Op::ne) {
    return name;
  }
  return (is_signed(dtype) ? "s" : "u") + name;
}

/// Dividing by 1 gives the defined result in both of the cases that trap.
Value safe_divisor(Builder& code, DType dtype, const Value& a, const Value& b) {
  Value traps = code.compare("eq", b, 0);
  if (is_signed(dtype)) {
    const Value is_lowest = code.compare("eq", a, sign_bit(dtype));
    const Value is_minus_one = code.compare("eq", b, ~u64{0});
    traps = code.binary("or", traps, code.binary("and", is_lowest, is_minus_one));
  }
  return code.select(traps, constant(b.type, 1), b);
}

Value integer_operation(LaneBuilder& code, Op op, DType dtype, const Value& a, const Value& b) {
  const std::string name(ir::info(op).name);
  const std::string signed_name = (is_signed(dtype) ? "s" : "u") + name;
  const auto shift_count = [&] { return code.binary("and", b, bits_of(dtype) - 1); };
  const Value never_poison = constant(int1, 0);
  switch (op) {
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return code.binary(name, a, b);
    case Op::div:
    case Op::rem: return code.binary(signed_name, a, safe_divisor(code, dtype, a, b));
    case Op::mul_hi: return multiply_high(code, a, b, is_signed(dtype));
    case Op::min:
    case Op::max: return code.elementwise(signed_name, {a, b});
    case Op::neg: return code.binary("sub", constant(a.type, 0), a);
    case Op::abs: return is_signed(dtype) ? code.elementwise("abs", {a, never_poison}) : a;
    case Op::bit_not: return code.invert(a);
    case Op::shl: return code.binary("shl", a, shift_count());
    case Op::shr: return code.binary(is_signed(dtype) ? "ashr" : "lshr", a, shift_count());
    case Op::rotl: return code.elementwise("fshl", {a, a, b});
    case Op::leading_zeros: return code.elementwise("ctlz", {a, never_poison});
    case Op::popcount: return code.elementwise("ctpop", {a});
    default: throw InternalError("not an operation on integers: " + name);
  }
}

Value real_operation(LaneBuilder& code, Op op, const std::vector<Value>& operands) {
  const std::string name(ir::info(op).name);
  const Value& a = operands.front();
  const Value& b = operands.back();
  switch (op) {
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::div: return code.binary("f" + name, a, b);
    case Op::min: return code.select(code.compare("olt", b, a), b, a);
    case Op::max: return code.select(code.compare("olt", a, b), b, a);
    case Op::neg: return code.negate_real(a);
    case Op::abs: return code.elementwise("fabs", operands);
    case Op::round: return code.elementwise("nearbyint", operands);
    case Op::fma: return code.interleaved(code.elementwise(name, operands));
    case Op::sqrt:
    case Op::floor: return code.elementwise(name, operands);
    default: throw InternalError("not an operation on floats: " + name);
  }
}

Value real_constant(Type type, double number) {
  const u64 bits = type.bits == 32 ? ir::to_bits(static_cast<float>(number)) : ir::to_bits(number);
  return constant(type, bits);
}

/// LLVM's own saturating conversions take a vector apart. The plain one is poison out of range,
/// which the selects discard.
Value saturate(LaneBuilder& code, DType to, const Value& x) {
  const Type type = code.register_type(to, x.type.count);
  const int value_bits = bits_of(to) - (is_signed(to) ? 1 : 0);
  const double end = std::ldexp(1.0, value_bits);
  const Value plain = code.cast(is_signed(to) ? "fptosi" : "fptoui", x, type);

  const Value lowest = real_constant(x.type, is_signed(to) ? -end : 0);
  const Value is_low = code.compare("ole", x, lowest);
  const Value low_or_nan =
      code.select(is_low, constant(type, is_signed(to) ? sign_bit(to) : 0), constant(type, 0));
  const Value unless_high = code.select(code.compare("ogt", x, lowest), plain, low_or_nan);
  const Value is_high = code.compare("oge", x, real_constant(x.type, end));
  return code.select(is_high, constant(type, ~u64{0} >> (64 - value_bits)), unless_high);
}

/// Before AVX-512, LLVM takes this conversion apart. Each half goes into the significand of a power
/// of two, which is then subtracted exactly, so only the last addition rounds.
Value i64_to_f64_by_halves(Builder& code, const Value& x) {
  const Type type = x.type.of(Type::real(64));
  const Value low = code.binary("or", code.binary("and", x, 0xffffffff), ir::to_bits(0x1p52));
  const Value high = code.binary("xor", code.binary("lshr", x, 32), ir::to_bits(0x1p84 + 0x1p63));
  const Value offsets = real_constant(type, 0x1p84 + 0x1p63 + 0x1p52);
  const Value upper = code.binary("fsub", code.bitcast(high, type), offsets);
  return code.binary("fadd", upper, code.bitcast(low, type));
}

/// bf16 is gone by now, and so is f16 where the CPU cannot convert it.
Value convert(LaneBuilder& code, DType to, DType from, const Value& x) {
  const Type type = code.register_type(to, x.type.count);
  const Type half = x.type.of(Type::real(16));
  if (to == DType::boolean) {
    return code.to_bool(code.compare(predicate(Op::ne, from), x, 0));
  }
  if (to == DType::f16) {
    return code.bitcast(code.cast("fptrunc", x, half), type);
  }
  if (from == DType::f16) {
    return code.cast("fpext", code.bitcast(x, half), type);
  }
  if (is_float(from)) {
    return is_float(to) ? code.cast(to == DType::f64 ? "fpext" : "fptrunc", x, type)
                        : saturate(code, to, x);
  }
  if (from == DType::i64 && to == DType::f64 && type.is_vector() && !code.target().predicated) {
    return i64_to_f64_by_halves(code, x);
  }
  const Value number = from == DType::boolean ? code.to_condition(x) : x;
  return is_float(to) ? code.cast(is_signed(from) ? "sitofp" : "uitofp", number, type)
                      : code.resize(number, type.bits, is_signed(from));
}

}  // namespace

Value scalar_operation(LaneBuilder& code, Op op, DType result, DType operand,
                       const std::vector<Value>& operands) {
  const Value& a = operands.front();
  const Value& b = operands.back();
  if (op == Op::bit_cast) {
    return code.bitcast(a, code.register_type(result, a.type.count));
  }
  if (op == Op::convert) {
    return convert(code, result, operand, a);
  }
  if (ir::info(op).kind == ir::OpKind::comparison) {
    return code.to_bool(code.compare(predicate(op, operand), a, b));
  }
  return is_float(operand) ? real_operation(code, op, operands)
                           : integer_operation(code, op, operand, a, b);
}

}  // namespace variate::codegen::llvm
