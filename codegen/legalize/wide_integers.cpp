#include "variate/codegen/legalize/emulation/pair.hpp"
#include "variate/codegen/legalize/passes.hpp"
#include "variate/ir/build/builder.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/core/operator_table.hpp"

namespace variate::codegen {
namespace {

using ir::Op;
using pair::Pair;
using pair::Word;

bool is_wide(DType dtype) {
  return dtype == DType::i64 || dtype == DType::u64;
}

Type split_type(Type type) {
  return is_wide(type.scalar) ? Type{DType::u32, 2 * type.width} : type;
}

Pair widen(DType to, AnyValue x) {
  const DType from = x.type().scalar;
  if (is_float(from)) {
    return pair::from_f32(to, Value<float>(x));
  }
  return {cast<u32>(x), is_signed(from) ? cast<u32>(cast<i32>(x) >> 31) : Word(0)};
}

AnyValue convert(DType to, DType from, AnyValue x) {
  if (!is_wide(from)) {
    return widen(to, x).any();
  }
  const Pair a(x);
  if (to == DType::boolean) {
    return ((a[0] | a[1]) != 0).any();
  }
  if (is_float(to)) {
    return pair::to_f32(from, a).any();
  }
  return is_wide(to) ? x : cast(to, a[0]);
}

struct Operands {
  DType dtype;
  Pair a, b;

  Value<bool> is_less() const { return pair::less(dtype, a, b); }
  Value<bool> is_greater() const { return pair::less(dtype, b, a); }
};
using X = const Operands&;

AnyValue rotate(X x) {
  return (pair::shl(x.a, x.b[0]) | pair::shr(DType::u64, x.a, -x.b[0])).any();
}

constexpr ir::OperatorTable<AnyValue (*)(X), ir::is_integer_operator> replacements = {
    {Op::add, [](X x) { return pair::add(x.a, x.b).any(); }},
    {Op::sub, [](X x) { return pair::sub(x.a, x.b).any(); }},
    {Op::mul, [](X x) { return pair::mul(x.a, x.b).any(); }},
    {Op::div, [](X x) { return pair::div(x.dtype, x.a, x.b).any(); }},
    {Op::rem, [](X x) { return pair::rem(x.dtype, x.a, x.b).any(); }},
    {Op::mul_hi, [](X x) { return pair::mul_hi(x.dtype, x.a, x.b).any(); }},
    {Op::min, [](X x) { return pair::choose(x.is_greater(), x.b, x.a).any(); }},
    {Op::max, [](X x) { return pair::choose(x.is_less(), x.b, x.a).any(); }},
    {Op::neg, [](X x) { return pair::neg(x.a).any(); }},
    {Op::abs, [](X x) { return pair::abs(x.dtype, x.a).any(); }},
    {Op::bit_and, [](X x) { return (x.a & x.b).any(); }},
    {Op::bit_or, [](X x) { return (x.a | x.b).any(); }},
    {Op::bit_xor, [](X x) { return (x.a ^ x.b).any(); }},
    {Op::bit_not, [](X x) { return (~x.a).any(); }},
    {Op::shl, [](X x) { return pair::shl(x.a, x.b[0]).any(); }},
    {Op::shr, [](X x) { return pair::shr(x.dtype, x.a, x.b[0]).any(); }},
    {Op::rotl, rotate},
    {Op::leading_zeros, [](X x) { return Pair{pair::leading_zeros(x.a), Word(0)}.any(); }},
    {Op::popcount, [](X x) { return Pair{popcount(x.a[0]) + popcount(x.a[1]), Word(0)}.any(); }},
    {Op::eq, [](X x) { return pair::equal(x.a, x.b).any(); }},
    {Op::ne, [](X x) { return (!pair::equal(x.a, x.b)).any(); }},
    {Op::lt, [](X x) { return x.is_less().any(); }},
    {Op::le, [](X x) { return (!x.is_greater()).any(); }},
    {Op::gt, [](X x) { return x.is_greater().any(); }},
    {Op::ge, [](X x) { return (!x.is_less()).any(); }},
};

AnyValue join_pairs(std::span<const AnyValue> pairs) {
  std::vector<AnyValue> words;
  for (const AnyValue each : pairs) {
    words.insert(words.end(), {ir::extract(each, 0, {}), ir::extract(each, 1, {})});
  }
  return ir::make_line(words, {});
}

AnyValue access_memory(const ir::Instruction& access, std::span<const AnyValue> operands) {
  std::vector<AnyValue> narrowed(operands.begin(), operands.end());
  narrowed[0] = cast(DType::u64, Pair(operands[0])[0]);
  return ir::Builder::current(access.where).add(access, narrowed);
}

std::optional<AnyValue> replace(const ir::Instruction& instruction, DType operand,
                                std::span<const AnyValue> x) {
  const DType result = instruction.type.scalar;
  if (!is_wide(result) && !is_wide(operand)) {
    return std::nullopt;
  }
  const Op op = instruction.op;
  if (ir::is_operator(op)) {
    return replacements[op]({operand, Pair(x.front()), Pair(x.back())});
  }
  if (op == Op::convert || op == Op::bit_cast) {
    return op == Op::convert ? convert(result, operand, x[0]) : x[0];
  }
  if (op == Op::constant) {
    return pair::constant(instruction.immediate).any();
  }
  if (op == Op::make_line) {
    return join_pairs(x);
  }
  if (op == Op::extract) {
    const int low = 2 * static_cast<int>(instruction.immediate);
    return Pair{Pair(x[0])[low], Pair(x[0])[low + 1]}.any();
  }
  return ir::uses_buffer(op) ? std::optional(access_memory(instruction, x)) : std::nullopt;
}

}  // namespace

ir::Program split_wide_integers(const ir::Program& program) {
  return ir::retype(program, split_type, replace);
}

}  // namespace variate::codegen
