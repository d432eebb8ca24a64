#include "variate/codegen/legalize/emulation/pair.hpp"

#include <bit>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/front/control.hpp"
#include "variate/ir/front/function.hpp"
#include "variate/ir/front/var.hpp"

namespace variate::codegen::pair {
namespace {

constexpr u32 sign_bit = 0x8000'0000;

/// A function of a and b, with the dtype in its name.
FunctionHeader binary(const std::string& name, DType dtype = DType::u64) {
  return {name + "_" + std::string(name_of(dtype)), {"a", "b"}};
}

Pair widen(Word low) {
  return {low, Word(0)};
}

Value<bool> is_negative(const Pair& a) {
  return a[1] >= sign_bit;
}

Pair negate_if(Value<bool> condition, const Pair& a) {
  return choose(condition, neg(a), a);
}

Pair full_product(Word a, Word b) {
  return {a * b, mul_hi(a, b)};
}

Pair unsigned_mul_hi(const Pair& a, const Pair& b) {
  const Pair first = add(full_product(a[1], b[0]), widen(mul_hi(a[0], b[0]))).named("first");
  const Pair second = add(full_product(a[0], b[1]), widen(first[0])).named("second");
  return add(add(full_product(a[1], b[1]), widen(first[1])), widen(second[1]));
}

/// Read as unsigned, a negative factor is too large by 2^64.
Pair signed_mul_hi(const Pair& a, const Pair& b) {
  const Pair excess =
      add(choose(is_negative(a), b, constant(0)), choose(is_negative(b), a, constant(0)));
  return sub(mul_hi(DType::u64, a, b), excess);
}

/// One iteration for each bit of the quotient. `b` is not 0, and not above `a`.
Pair long_division(const Pair& a, const Pair& b) {
  const Word places = (leading_zeros(b) - leading_zeros(a)).named("places");
  Var<Pair> divisor(shl(b, places), "divisor");
  Var<Pair> rest(a, "rest");
  Var<Pair> quotient(constant(0), "quotient");
  for_<u32>(0, places + 1, [&](Word /*bit*/) {
    const Value<bool> fits = (!less(DType::u64, rest, divisor)).named("fits");
    rest = choose(fits, sub(rest, divisor), rest);
    quotient = shl(quotient, 1) | widen(cast<u32>(fits));
    divisor = shr(DType::u64, divisor, 1);
  });
  return quotient;
}

Pair unsigned_div(const Pair& a, const Pair& b) {
  const Value<bool> by_zero = equal(b, constant(0)).named("by_zero");
  Var<Pair> result(choose(by_zero, a, constant(0)), "result");
  const auto short_way = [&] { result = widen(a[0] / b[0]); };
  const auto long_way = [&] { result = long_division(a, b); };
  if_(!by_zero && !less(DType::u64, a, b), [&] { if_(a[1] == 0, short_way, long_way); });
  return result;
}

Pair signed_div(const Pair& a, const Pair& b) {
  const Pair magnitude = div(DType::u64, abs(DType::i64, a), abs(DType::i64, b));
  return negate_if(is_negative(a ^ b), magnitude.named("magnitude"));
}

/// The bits that a shift by `count`, taken modulo 32, moves into the next word.
Word spill_up(Word word, Word count) {
  if (const std::optional<u32> known = count.comptime()) {
    return *known % 32 == 0 ? Word(0) : word >> (32 - *known % 32);
  }
  return (word >> 1) >> ~count;
}

Word spill_down(Word word, Word count) {
  if (const std::optional<u32> known = count.comptime()) {
    return *known % 32 == 0 ? Word(0) : word << (32 - *known % 32);
  }
  return (word << 1) << ~count;
}

Word within_word(Word count) {
  return count.comptime() ? count & 31 : count;
}

Pair shift_left(const Pair& a, Word count) {
  const Word low = a[0] << within_word(count);
  const Word high = (a[1] << within_word(count)) | spill_up(a[0], count);
  return choose((count & 32) == 0, {low, high}, {Word(0), low});
}

Pair shift_right(DType dtype, const Pair& a, Word count) {
  const auto shift_high = [&](Word places) {
    return is_signed(dtype) ? bit_cast<u32>(bit_cast<i32>(a[1]) >> bit_cast<i32>(places))
                            : a[1] >> places;
  };
  const Word low = (a[0] >> within_word(count)) | spill_down(a[1], count);
  const Word high = shift_high(within_word(count));
  const Word fill = is_signed(dtype) ? shift_high(31) : Word(0);
  return choose((count & 32) == 0, {low, high}, {high, fill});
}

/// The top 32 bits round as all 64 would, once their last tells whether any others are set.
Value<float> unsigned_to_f32(const Pair& a) {
  const Word zeros = leading_zeros(a[1]).named("zeros");
  const Pair shifted = shl(a, zeros).named("shifted");
  const Word top = (shifted[1] | cast<u32>(shifted[0] != 0)).named("top");
  return bit_cast<float>(bit_cast<u32>(cast<float>(top)) + ((32 - zeros) << 23));
}

Value<float> signed_to_f32(const Pair& a) {
  const Word magnitude = bit_cast<u32>(to_f32(DType::u64, abs(DType::i64, a)));
  return bit_cast<float>(magnitude | (a[1] & sign_bit));
}

Pair truncate(DType dtype, Value<float> x) {
  constexpr u32 bias = 127;
  const Word bits = bit_cast<u32>(x).named("bits");
  const Word exponent = ((bits >> 23) & 0xff).named("exponent");
  const Value<bool> negative = (bits >= sign_bit).named("negative");
  const Value<bool> is_nan = ((bits & ~sign_bit) > 0x7f80'0000).named("is_nan");
  const Pair significand = {Word(0), (bits << 8) | sign_bit};
  const Pair magnitude = shr(DType::u64, significand, bias + 63 - exponent).named("magnitude");
  if (!is_signed(dtype)) {
    const Pair saturated = choose(exponent > bias + 63, constant(~u64{0}), magnitude);
    return choose(exponent < bias || is_nan || negative, constant(0), saturated);
  }
  const Pair bound = choose(negative, constant(u64{1} << 63), constant(~u64{0} >> 1));
  const Pair saturated = choose(exponent >= bias + 63, bound, negate_if(negative, magnitude));
  return choose(exponent < bias || is_nan, constant(0), saturated);
}

}  // namespace

Pair constant(u64 bits) {
  return {Word(static_cast<u32>(bits)), Word(static_cast<u32>(bits >> 32))};
}

Pair add(const Pair& a, const Pair& b) {
  const auto body = [](const Pair& x, const Pair& y) {
    return Pair{x[0] + y[0], x[1] + y[1] + cast<u32>(x[0] + y[0] < x[0])};
  };
  return call(binary("add"), body, a, b);
}

Pair sub(const Pair& a, const Pair& b) {
  const auto body = [](const Pair& x, const Pair& y) {
    return Pair{x[0] - y[0], x[1] - y[1] - cast<u32>(x[0] < y[0])};
  };
  return call(binary("sub"), body, a, b);
}

Pair neg(const Pair& a) {
  return sub(constant(0), a);
}

Pair abs(DType dtype, const Pair& a) {
  const auto body = [](const Pair& x) { return negate_if(is_negative(x), x); };
  return is_signed(dtype) ? call(binary("abs", dtype), body, a) : a;
}

Pair mul(const Pair& a, const Pair& b) {
  const u32 factor = b[1].comptime() == 0U ? b[0].comptime().value_or(0) : 0;
  if (std::has_single_bit(factor)) {
    return shl(a, std::countr_zero(factor));
  }
  const auto body = [](const Pair& x, const Pair& y) {
    return Pair{x[0] * y[0], mul_hi(x[0], y[0]) + x[0] * y[1] + x[1] * y[0]};
  };
  return call(binary("mul"), body, a, b);
}

Pair mul_hi(DType dtype, const Pair& a, const Pair& b) {
  return call(binary("mul_hi", dtype), *(is_signed(dtype) ? signed_mul_hi : unsigned_mul_hi), a, b);
}

Pair div(DType dtype, const Pair& a, const Pair& b) {
  return call(binary("div", dtype), *(is_signed(dtype) ? signed_div : unsigned_div), a, b);
}

Pair rem(DType dtype, const Pair& a, const Pair& b) {
  const auto body = [&](const Pair& x, const Pair& y) {
    return choose(equal(y, constant(0)), constant(0), sub(x, mul(div(dtype, x, y), y)));
  };
  return call(binary("rem", dtype), body, a, b);
}

Pair shl(const Pair& a, Word count) {
  return count.comptime() ? shift_left(a, count)
                          : call({"shl_u64", {"a", "count"}}, shift_left, a, count);
}

Pair shr(DType dtype, const Pair& a, Word count) {
  const auto body = [&](const Pair& x, Word places) { return shift_right(dtype, x, places); };
  const std::string name = is_signed(dtype) ? "shr_i64" : "shr_u64";
  return count.comptime() ? body(a, count) : call({name, {"a", "count"}}, body, a, count);
}

Word leading_zeros(const Pair& a) {
  const auto body = [](const Pair& x) {
    return select(x[1] == 0, 32 + leading_zeros(x[0]), leading_zeros(x[1]));
  };
  return call(binary("leading_zeros"), body, a);
}

Value<bool> equal(const Pair& a, const Pair& b) {
  const auto body = [](const Pair& x, const Pair& y) { return x[0] == y[0] && x[1] == y[1]; };
  return call(binary("equal"), body, a, b);
}

Value<bool> less(DType dtype, const Pair& a, const Pair& b) {
  const auto body = [&](const Pair& x, const Pair& y) {
    const Value<bool> by_high =
        is_signed(dtype) ? bit_cast<i32>(x[1]) < bit_cast<i32>(y[1]) : x[1] < y[1];
    return select(x[1] == y[1], x[0] < y[0], by_high);
  };
  return call(binary("less", dtype), body, a, b);
}

Pair choose(Value<bool> condition, const Pair& if_true, const Pair& if_false) {
  const std::array operands = {condition.any(), if_true.any(), if_false.any()};
  return Pair(
      ir::Builder::current({}).add({.op = ir::Op::select, .type = if_true.any().type()}, operands));
}

Value<float> to_f32(DType dtype, const Pair& a) {
  return call(binary("f32_from", dtype), *(is_signed(dtype) ? signed_to_f32 : unsigned_to_f32), a);
}

Pair from_f32(DType dtype, Value<float> x) {
  const auto body = [&](Value<float> y) { return truncate(dtype, y); };
  return call({is_signed(dtype) ? "i64_from_f32" : "u64_from_f32", {"x"}}, body, x);
}

}  // namespace variate::codegen::pair
