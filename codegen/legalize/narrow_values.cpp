#include "variate/codegen/legalize/passes.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/core/operator_table.hpp"
#include "variate/ir/front/value.hpp"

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

/// Truncates an integer to the bits of `dtype`, and extends it again as the sign demands.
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

/// An operator on a narrow dtype, whose operands have been widened.
struct Operation {
  Op op;
  DType dtype;
  AnyValue a, b;
  int width = bits_of(dtype);
  /// `b` as a shift count, and `a` without sign extension.
  Word count = cast<u32>(b) & (width - 1);
  Word bits = low_bits(dtype, a);

  AnyValue widened(Word word) const { return cast(holder_of(dtype), word); }
  AnyValue shift_right(AnyValue x, Word places) const {
    return ir::apply(Op::shr, {x, widened(places)}, {});
  }
};
using X = const Operation&;

AnyValue wrapped(X x) {
  const bool is_unary = ir::info(x.op).arity == 1;
  return wrap(x.dtype, is_unary ? ir::apply(x.op, {x.a}, {}) : ir::apply(x.op, {x.a, x.b}, {}));
}

/// For the operators that give the right result on widened operands.
constexpr AnyValue (*unchanged)(X) = nullptr;

constexpr ir::OperatorTable<AnyValue (*)(X), ir::is_integer_operator> replacements = {
    {Op::add, wrapped},
    {Op::sub, wrapped},
    {Op::mul, wrapped},
    {Op::div, wrapped},
    {Op::rem, unchanged},
    {Op::mul_hi, [](X x) { return x.shift_right(ir::apply(Op::mul, {x.a, x.b}, {}), x.width); }},
    {Op::min, unchanged},
    {Op::max, unchanged},
    {Op::neg, wrapped},
    {Op::abs, wrapped},
    {Op::bit_and, unchanged},
    {Op::bit_or, unchanged},
    {Op::bit_xor, unchanged},
    {Op::bit_not, wrapped},
    {Op::shl, [](X x) { return wrap(x.dtype, cast<u32>(x.a) << x.count); }},
    {Op::shr, [](X x) { return x.shift_right(x.a, x.count); }},
    {Op::rotl,
     [](X x) { return wrap(x.dtype, x.bits << x.count | x.bits >> (x.width - x.count)); }},
    {Op::leading_zeros, [](X x) { return x.widened(leading_zeros(x.bits) - (32 - x.width)); }},
    {Op::popcount, [](X x) { return x.widened(popcount(x.bits)); }},
    {Op::eq, unchanged},
    {Op::ne, unchanged},
    {Op::lt, unchanged},
    {Op::le, unchanged},
    {Op::gt, unchanged},
    {Op::ge, unchanged},
};

std::optional<AnyValue> replace(const ir::Instruction& instruction, DType operand,
                                std::span<const AnyValue> x) {
  const Op op = instruction.op;
  const DType dtype = instruction.type.scalar;
  if (!is_narrow(dtype)) {
    return std::nullopt;
  }
  if (op == Op::constant) {
    return wrap(dtype, Word(instruction.immediate));
  }
  if (op == Op::convert) {
    return is_float(operand) ? saturate(dtype, x[0]) : wrap(dtype, x[0]);
  }
  if (op == Op::bit_cast) {
    return is_signed(dtype) == is_signed(operand) ? x[0] : wrap(dtype, x[0]);
  }
  if (!ir::is_scalar_operation(op)) {
    return std::nullopt;
  }
  const Operation operation{op, dtype, x.front(), x.back()};
  return replacements[op] == unchanged ? std::nullopt : std::optional(replacements[op](operation));
}

}  // namespace

ir::Program widen_narrow_values(const ir::Program& program) {
  return ir::retype(program, widen_type, replace);
}

}  // namespace variate::codegen
