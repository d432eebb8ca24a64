#include "variate/codegen/legalize/narrow_values.hpp"

#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/front/value.hpp"
#include "variate/ir/passes/observer.hpp"

namespace variate::codegen {
namespace {

using ir::Op;
using Word = Value<u32>;

bool is_narrow(DType dtype) {
  return dtype != DType::boolean && size_of(dtype) < 4;
}

DType holder_of(DType dtype) {
  return is_signed(dtype) ? DType::i32 : DType::u32;
}

Type widen_type(Type type) {
  return is_narrow(type.scalar) ? Type{holder_of(type.scalar), type.width} : type;
}

Word low_bits(DType dtype, AnyValue x) {
  return cast<u32>(x) & ir::all_ones(dtype);
}

/// Cuts an integer to the bits of `dtype`, and extends it again as the sign demands.
AnyValue wrap(DType dtype, const AnyOperand& x) {
  if (!is_signed(dtype)) {
    return low_bits(dtype, x.value).any();
  }
  const int spare = 32 - bits_of(dtype);
  return ((cast<i32>(x) << spare) >> spare).any();
}

AnyValue saturate(DType dtype, AnyValue real) {
  if (!is_signed(dtype)) {
    return min(cast<u32>(real), ir::all_ones(dtype)).any();
  }
  const int end = 1 << (bits_of(dtype) - 1);
  return max(min(cast<i32>(real), end - 1), -end).any();
}

std::optional<AnyValue> compute(Op op, DType dtype, AnyValue a, AnyValue b) {
  const int width = bits_of(dtype);
  const Word count = cast<u32>(b) & (width - 1);
  const Word bits = low_bits(dtype, a);
  const auto shift_right = [&](AnyValue x, Word places) {
    return ir::apply(Op::shr, {x, cast(holder_of(dtype), places)}, {});
  };
  switch (op) {
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::div: return wrap(dtype, ir::apply(op, {a, b}, {}));
    case Op::neg:
    case Op::abs:
    case Op::bit_not: return wrap(dtype, ir::apply(op, {a}, {}));
    case Op::mul_hi: return shift_right(ir::apply(Op::mul, {a, b}, {}), width);
    case Op::shl: return wrap(dtype, cast<u32>(a) << count);
    case Op::shr: return shift_right(a, count);
    case Op::rotl: return wrap(dtype, (bits << count) | (bits >> (width - count)));
    case Op::leading_zeros: return cast(holder_of(dtype), leading_zeros(bits) - (32 - width));
    case Op::popcount: return cast(holder_of(dtype), popcount(bits));
    default: return std::nullopt;
  }
}

std::optional<AnyValue> replace(const ir::Instruction& instruction, DType operand,
                                std::span<const AnyValue> x) {
  const DType dtype = instruction.type.scalar;
  if (!is_narrow(dtype)) {
    return std::nullopt;
  }
  switch (instruction.op) {
    case Op::constant: return wrap(dtype, Word(instruction.immediate));
    case Op::convert: return is_float(operand) ? saturate(dtype, x[0]) : wrap(dtype, x[0]);
    case Op::bit_cast: return is_signed(dtype) == is_signed(operand) ? x[0] : wrap(dtype, x[0]);
    default: break;
  }
  if (ir::info(instruction.op).kind != ir::OpKind::arithmetic) {
    return std::nullopt;
  }
  return compute(instruction.op, dtype, x.front(), x.back());
}

}  // namespace

ir::Program widen_narrow_values(const ir::Program& program) {
  return ir::after_pass("widen_narrow_values", ir::retype(program, widen_type, replace));
}

}  // namespace variate::codegen
