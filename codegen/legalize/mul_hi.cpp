#include "variate/codegen/legalize/passes.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/front/function.hpp"

namespace variate::codegen {
namespace {

using Word = Value<u32>;

/// A product of two parts has room for one more part, so no sum carries.
Word from_parts(Word a, Word b) {
  const auto low = [](Word x) { return x & 0xffff; };
  const auto high = [](Word x) { return x >> 16; };
  const Word first = (high(a) * low(b) + high(low(a) * low(b))).named("first");
  const Word second = (low(a) * high(b) + low(first)).named("second");
  return high(a) * high(b) + high(first) + high(second);
}

Word unsigned_high(Word a, Word b) {
  return call({"mul_hi_u32", {"a", "b"}}, from_parts, a, b);
}

/// Read as unsigned, a negative factor is too large by 2^32.
Value<i32> signed_high(Value<i32> a, Value<i32> b) {
  const Word high = unsigned_high(bit_cast<u32>(a), bit_cast<u32>(b));
  return bit_cast<i32>(high) - ((a >> 31) & b) - ((b >> 31) & a);
}

std::optional<AnyValue> replace(const ir::Instruction& instruction, std::span<const AnyValue> x) {
  if (instruction.op != ir::Op::mul_hi || size_of(instruction.type.scalar) != 4) {
    return std::nullopt;
  }
  if (instruction.type.scalar == DType::u32) {
    return unsigned_high(Word(x[0]), Word(x[1])).any();
  }
  return call({"mul_hi_i32", {"a", "b"}}, signed_high, Value<i32>(x[0]), Value<i32>(x[1])).any();
}

}  // namespace

ir::Program split_mul_hi(const ir::Program& program) {
  return ir::rewrite(program, replace);
}

}  // namespace variate::codegen
