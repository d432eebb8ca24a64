#include "variate/ir/core/evaluate.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "variate/ir/core/bits.hpp"
#include "variate/ir/core/half.hpp"
#include "variate/ir/core/operator_table.hpp"

namespace variate::ir {
namespace {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

/// An integer or a bool as the number that it stands for.
Wide number(DType dtype, u64 bits) {
  return is_signed(dtype) ? Wide{sign_extend(dtype, bits)} : Wide{bits};
}

/// Hosts differ in the NaN that they make, and folded constants must not.
template <class Result>
u64 canonical_bits(Result x) {
  return to_bits(std::isnan(x) ? std::numeric_limits<Result>::quiet_NaN() : x);
}

using Operands = std::array<u64, 3>;

/// The operands of an integer operator. `bits` is `a` without sign extension, and `count` is `b` as
/// a shift count. The result is truncated afterwards.
struct Integers {
  Wide a, b;
  u64 bits;
  int count, width;
};

template <class Real>
struct Reals {
  Real a, b, c;
};

template <class Lambda>
u64 on_integers(Op /*op*/, DType result, DType dtype, const Operands& x) {
  const int width = bits_of(dtype);
  const int count = static_cast<int>(x[1]) & (width - 1);
  const Integers operands{number(dtype, x[0]), number(dtype, x[1]), x[0], count, width};
  return static_cast<u64>(Lambda()(operands)) & all_ones(result);
}

template <class Lambda, class Real>
u64 on_reals(Op /*op*/, DType /*result*/, DType /*dtype*/, const Operands& x) {
  return canonical_bits(
      Lambda()(Reals<Real>{from_bits<Real>(x[0]), from_bits<Real>(x[1]), from_bits<Real>(x[2])}));
}

u64 undefined(Op op, DType /*result*/, DType /*dtype*/, const Operands& /*x*/) {
  throw_unhandled(op);
}

/// An operator's function for integers and bools, for f32 and for f64. Each has the signature of
/// `evaluate`, which can then jump straight to it.
using Meaning = std::array<decltype(&evaluate), 3>;

template <class Lambda>
constexpr Meaning integers(Lambda /*compute*/) {
  return {on_integers<Lambda>, undefined, undefined};
}

template <class Lambda>
constexpr Meaning reals(Lambda /*compute*/) {
  return {undefined, on_reals<Lambda, float>, on_reals<Lambda, double>};
}

template <class ForIntegers, class ForReals = ForIntegers>
constexpr Meaning numbers(ForIntegers /*compute*/, ForReals /*if_different*/ = {}) {
  return {on_integers<ForIntegers>, on_reals<ForReals, float>, on_reals<ForReals, double>};
}

constexpr OperatorTable<Meaning> meanings = {
    {Op::add, numbers([](auto x) { return x.a + x.b; })},
    {Op::sub, numbers([](auto x) { return x.a - x.b; })},
    {Op::mul, numbers([](auto x) { return x.bits * u64(x.b); }, [](auto x) { return x.a * x.b; })},
    {Op::div,
     numbers([](auto x) { return x.b == 0 ? x.a : x.a / x.b; }, [](auto x) { return x.a / x.b; })},
    {Op::rem, integers([](auto x) { return x.b == 0 ? 0 : x.a % x.b; })},
    {Op::mul_hi, integers([](auto x) { return UnsignedWide(x.a) * UnsignedWide(x.b) >> x.width; })},
    {Op::min, numbers([](auto x) { return x.b < x.a ? x.b : x.a; })},
    {Op::max, numbers([](auto x) { return x.a < x.b ? x.b : x.a; })},
    {Op::neg, numbers([](auto x) { return -x.a; })},
    {Op::abs,
     numbers([](auto x) { return x.a < 0 ? -x.a : x.a; }, [](auto x) { return std::abs(x.a); })},
    {Op::fma, reals([](auto x) { return std::fma(x.a, x.b, x.c); })},
    {Op::sqrt, reals([](auto x) { return std::sqrt(x.a); })},
    {Op::floor, reals([](auto x) { return std::floor(x.a); })},
    {Op::round, reals([](auto x) { return std::nearbyint(x.a); })},
    {Op::bit_and, integers([](auto x) { return x.a & x.b; })},
    {Op::bit_or, integers([](auto x) { return x.a | x.b; })},
    {Op::bit_xor, integers([](auto x) { return x.a ^ x.b; })},
    {Op::bit_not, integers([](auto x) { return ~x.a; })},
    {Op::shl, integers([](auto x) { return x.bits << x.count; })},
    {Op::shr, integers([](auto x) { return x.a >> x.count; })},
    {Op::rotl,
     integers([](auto x) { return x.bits << x.count | Wide{x.bits} >> (x.width - x.count); })},
    {Op::leading_zeros, integers([](auto x) { return std::countl_zero(x.bits) - (64 - x.width); })},
    {Op::popcount, integers([](auto x) { return std::popcount(x.bits); })},
    {Op::eq, numbers([](auto x) { return x.a == x.b; })},
    {Op::ne, numbers([](auto x) { return x.a != x.b; })},
    {Op::lt, numbers([](auto x) { return x.a < x.b; })},
    {Op::le, numbers([](auto x) { return x.a <= x.b; })},
    {Op::gt, numbers([](auto x) { return x.a > x.b; })},
    {Op::ge, numbers([](auto x) { return x.a >= x.b; })},
};

u64 convert_integer(DType to, Wide x) {
  if (to == DType::f32 || to == DType::f64) {
    return to == DType::f32 ? to_bits(static_cast<float>(x)) : to_bits(static_cast<double>(x));
  }
  return to == DType::boolean ? u64{x != 0} : static_cast<u64>(x) & all_ones(to);
}

u64 saturate(DType to, double x) {
  const int value_bits = bits_of(to) - (is_signed(to) ? 1 : 0);
  const Wide end = Wide{1} << value_bits;
  const Wide lowest = is_signed(to) ? -end : 0;
  if (std::isnan(x)) {
    return 0;
  }
  if (x >= static_cast<double>(end)) {
    return convert_integer(to, end - 1);
  }
  return convert_integer(to, x <= static_cast<double>(lowest) ? lowest : static_cast<Wide>(x));
}

u64 convert_real(DType to, double x) {
  const auto single = static_cast<float>(x);
  if (is_narrow_float(to)) {
    return narrow_bits(to, single);
  }
  if (is_float(to)) {
    return to == DType::f32 ? canonical_bits(single) : canonical_bits(x);
  }
  return to == DType::boolean ? u64{x != 0} : saturate(to, x);
}

u64 convert(DType to, DType from, u64 bits) {
  if (is_narrow_float(from)) {
    return convert_real(to, widen(from, static_cast<u32>(bits)));
  }
  if (is_float(from)) {
    return convert_real(to, from == DType::f32 ? from_bits<float>(bits) : from_bits<double>(bits));
  }
  return convert_integer(to, number(from, bits));
}

}  // namespace

u64 evaluate(Op op, DType result, DType operand, const std::array<u64, 3>& operands) {
  if (op == Op::bit_cast) {
    return operands[0];
  }
  if (op == Op::convert) {
    return convert(result, operand, operands[0]);
  }
  const int column = operand == DType::f32 ? 1 : operand == DType::f64 ? 2 : 0;
  return meanings[op][column](op, result, operand, operands);
}

std::optional<Op> operator_of(Atomic atomic) {
  switch (atomic) {
    case Atomic::add: return Op::add;
    case Atomic::min: return Op::min;
    case Atomic::max: return Op::max;
    case Atomic::bit_and: return Op::bit_and;
    case Atomic::bit_or: return Op::bit_or;
    case Atomic::bit_xor: return Op::bit_xor;
    case Atomic::exchange:
    case Atomic::compare_exchange: break;
  }
  return std::nullopt;
}

u64 evaluate_atomic(Atomic atomic, DType dtype, u64 old, u64 value, u64 expected) {
  if (const std::optional<Op> op = operator_of(atomic)) {
    return evaluate(*op, dtype, dtype, {old, value});
  }
  return atomic == Atomic::exchange || old == expected ? value : old;
}

}  // namespace variate::ir
