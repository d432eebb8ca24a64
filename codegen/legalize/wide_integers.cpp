#include "variate/codegen/legalize/wide_integers.hpp"

#include "variate/codegen/legalize/pair.hpp"
#include "variate/ir/build/builder.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/passes/observer.hpp"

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

Value<bool> compare(Op op, DType dtype, const Pair& a, const Pair& b) {
  switch (op) {
    case Op::eq: return pair::equal(a, b);
    case Op::ne: return !pair::equal(a, b);
    case Op::lt: return pair::less(dtype, a, b);
    case Op::le: return !pair::less(dtype, b, a);
    case Op::gt: return pair::less(dtype, b, a);
    default: return !pair::less(dtype, a, b);
  }
}

Pair compute(Op op, DType dtype, const Pair& a, const Pair& b) {
  switch (op) {
    case Op::add: return pair::add(a, b);
    case Op::sub: return pair::sub(a, b);
    case Op::mul: return pair::mul(a, b);
    case Op::div: return pair::div(dtype, a, b);
    case Op::rem: return pair::rem(dtype, a, b);
    case Op::mul_hi: return pair::mul_hi(dtype, a, b);
    case Op::min: return pair::choose(pair::less(dtype, b, a), b, a);
    case Op::max: return pair::choose(pair::less(dtype, a, b), b, a);
    case Op::neg: return pair::neg(a);
    case Op::abs: return pair::abs(dtype, a);
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::bit_not: return ~a;
    case Op::shl: return pair::shl(a, b[0]);
    case Op::shr: return pair::shr(dtype, a, b[0]);
    case Op::rotl: return pair::shl(a, b[0]) | pair::shr(DType::u64, a, -b[0]);
    case Op::leading_zeros: return {pair::leading_zeros(a), Word(0)};
    case Op::popcount: return {popcount(a[0]) + popcount(a[1]), Word(0)};
    default: throw InternalError("not an operation on integers");
  }
}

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
  switch (instruction.op) {
    case Op::constant: return pair::constant(instruction.immediate).any();
    case Op::convert: return convert(result, operand, x[0]);
    case Op::bit_cast: return x[0];
    case Op::make_line: return join_pairs(x);
    case Op::extract: {
      const int low = 2 * static_cast<int>(instruction.immediate);
      return Pair{Pair(x[0])[low], Pair(x[0])[low + 1]}.any();
    }
    case Op::load:
    case Op::store:
    case Op::atomic: return access_memory(instruction, x);
    default: break;
  }
  switch (ir::info(instruction.op).kind) {
    case ir::OpKind::comparison:
      return compare(instruction.op, operand, Pair(x[0]), Pair(x[1])).any();
    case ir::OpKind::arithmetic:
      return compute(instruction.op, operand, Pair(x.front()), Pair(x.back())).any();
    default: return std::nullopt;
  }
}

}  // namespace

ir::Program split_wide_integers(const ir::Program& program) {
  return ir::after_pass("split_wide_integers", ir::retype(program, split_type, replace));
}

}  // namespace variate::codegen
