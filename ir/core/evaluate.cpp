#include "variate/ir/core/evaluate.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "variate/ir/core/bits.hpp"
#include "variate/ir/core/half.hpp"
#include "variate/ir/support/error.hpp"

namespace variate::ir {
namespace {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

/// An integer or a bool as the number that it stands for.
Wide number(DType dtype, u64 bits) {
  return is_signed(dtype) ? Wide{sign_extend(dtype, bits)} : Wide{bits};
}

template <class Number>
bool compare(Op op, Number a, Number b) {
  switch (op) {
    case Op::eq: return a == b;
    case Op::ne: return a != b;
    case Op::lt: return a < b;
    case Op::le: return a <= b;
    case Op::gt: return a > b;
    case Op::ge: return a >= b;
    default: throw InternalError("not a comparison");
  }
}

/// The caller cuts the result to the type's width.
Wide integer_operation(Op op, DType dtype, u64 a, u64 b) {
  const int width = bits_of(dtype);
  const int count = static_cast<int>(b) & (width - 1);
  const Wide x = number(dtype, a);
  const Wide y = number(dtype, b);
  switch (op) {
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return static_cast<u64>(a * b);
    case Op::div: return y == 0 ? x : x / y;
    case Op::rem: return y == 0 ? 0 : x % y;
    case Op::mul_hi: return static_cast<Wide>((UnsignedWide(x) * UnsignedWide(y)) >> width);
    case Op::min: return y < x ? y : x;
    case Op::max: return x < y ? y : x;
    case Op::neg: return -x;
    case Op::abs: return x < 0 ? -x : x;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::bit_not: return ~a;
    case Op::shl: return a << count;
    case Op::shr: return x >> count;
    case Op::rotl: return count == 0 ? a : (a << count) | (a >> (width - count));
    case Op::leading_zeros: return std::countl_zero(a) - (64 - width);
    case Op::popcount: return std::popcount(a);
    default: return compare(op, x, y);
  }
}

/// Hosts differ in the NaN that they make, and folded constants must not.
template <class Real>
u64 canonical_bits(Real x) {
  return to_bits(std::isnan(x) ? std::numeric_limits<Real>::quiet_NaN() : x);
}

template <class Real>
u64 real_operation(Op op, const std::array<u64, 3>& operands) {
  const Real a = from_bits<Real>(operands[0]);
  const Real b = from_bits<Real>(operands[1]);
  switch (op) {
    case Op::add: return canonical_bits(a + b);
    case Op::sub: return canonical_bits(a - b);
    case Op::mul: return canonical_bits(a * b);
    case Op::div: return canonical_bits(a / b);
    case Op::min: return canonical_bits(b < a ? b : a);
    case Op::max: return canonical_bits(a < b ? b : a);
    case Op::neg: return canonical_bits(-a);
    case Op::abs: return canonical_bits(std::abs(a));
    case Op::fma: return canonical_bits(std::fma(a, b, from_bits<Real>(operands[2])));
    case Op::sqrt: return canonical_bits(std::sqrt(a));
    case Op::floor: return canonical_bits(std::floor(a));
    case Op::round: return canonical_bits(std::nearbyint(a));
    default: return compare(op, a, b);
  }
}

u64 convert_integer(DType to, Wide x) {
  switch (to) {
    case DType::boolean: return x != 0;
    case DType::f32: return to_bits(static_cast<float>(x));
    case DType::f64: return to_bits(static_cast<double>(x));
    default: return static_cast<u64>(x) & all_ones(to);
  }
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
  switch (to) {
    case DType::boolean: return x != 0;
    case DType::f16: return to_f16(static_cast<float>(x)).bits;
    case DType::bf16: return to_bf16(static_cast<float>(x)).bits;
    case DType::f32: return canonical_bits(static_cast<float>(x));
    case DType::f64: return canonical_bits(x);
    default: return saturate(to, x);
  }
}

u64 convert(DType to, DType from, u64 bits) {
  switch (from) {
    case DType::f16: return convert_real(to, to_float(from_bits<f16>(bits)));
    case DType::bf16: return convert_real(to, to_float(from_bits<bf16>(bits)));
    case DType::f32: return convert_real(to, from_bits<float>(bits));
    case DType::f64: return convert_real(to, from_bits<double>(bits));
    default: return convert_integer(to, number(from, bits));
  }
}

}  // namespace

u64 evaluate(Op op, DType result, DType operand, const std::array<u64, 3>& operands) {
  if (op == Op::bit_cast) {
    return operands[0];
  }
  if (op == Op::convert) {
    return convert(result, operand, operands[0]);
  }
  if (operand == DType::f32) {
    return real_operation<float>(op, operands);
  }
  if (operand == DType::f64) {
    return real_operation<double>(op, operands);
  }
  const Wide wide = integer_operation(op, operand, operands[0], operands[1]);
  return static_cast<u64>(wide) & all_ones(result);
}

u64 evaluate_atomic(Atomic atomic, DType dtype, u64 old, u64 value, u64 expected) {
  const auto combine = [&](Op op) { return evaluate(op, dtype, dtype, {old, value}); };
  switch (atomic) {
    case Atomic::add: return combine(Op::add);
    case Atomic::min: return combine(Op::min);
    case Atomic::max: return combine(Op::max);
    case Atomic::bit_and: return combine(Op::bit_and);
    case Atomic::bit_or: return combine(Op::bit_or);
    case Atomic::bit_xor: return combine(Op::bit_xor);
    case Atomic::exchange: return value;
    default: return old == expected ? value : old;
  }
}

}  // namespace variate::ir
