#include <numbers>

#include "variate/ir/front/front.hpp"
#include "variate/ir/math/coefficients.hpp"
#include "variate/ir/math/extended.hpp"
#include "variate/ir/math/float_format.hpp"
#include "variate/ir/math/library_call.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/math/polynomial.hpp"

namespace variate::ir {
namespace {

// The cores write x as 2^k m with m near 1. They take x as bits, whose exponent field may have
// run below zero into the sign bit: that is how a subnormal comes to them.

/// m = 1 + r is in [2/3, 4/3).
struct ReducedF32 {
  /// k * 2^23. The exponent stays in its field, and a constant makes up for the shift.
  Value<float> steps;
  Value<float> r;
};

ReducedF32 reduce(Value<u32> bits) {
  using Format = FloatFormat<float>;
  const auto exponent =
      ((bits - Format::encode(2.0F / 3)) & ~Format::mantissa_mask).named("exponent");
  return {cast<float>(bit_cast<i32>(exponent)), (bit_cast<float>(bits - exponent) - 1).named("r")};
}

/// m = c (1 + r), with c from a table. That takes half the f64 operations that a division or a long
/// polynomial would.
struct ReducedF64 {
  Value<double> k;
  Value<double> log_c;
  Value<double> r;
};

ReducedF64 reduce(Value<u64> bits) {
  using Format = FloatFormat<double>;
  using Constants = Coefficients<double>;
  static const auto& table = *new variate::Table<double>("log_table", Constants::log_table, 2);
  constexpr u32 rows = Constants::log_table.size() / 2;
  constexpr int high_mantissa_width = Format::mantissa_width - 32;

  const auto offset = (bits - Constants::log_table_start).named("offset");
  const auto high = cast<u32>(offset >> 32).named("high");
  const auto k = cast<double>(bit_cast<i32>(high) >> high_mantissa_width).named("k");
  const auto m = bit_cast<double>(bits - (offset & ~Format::mantissa_mask)).named("m");
  const auto row = table.row((high >> (high_mantissa_width - std::countr_zero(rows))) % rows);
  return {k, row[1], fma(m, row[0], -1).named("r")};
}

/// log(x) = k log(2) + log(1 + r).
Value<float> log_core_f32(Value<u32> bits) {
  using Constants = Coefficients<float>;
  const auto [steps, r] = reduce(bits);
  const auto log_m = fma(polynomial(Constants::log, r), r * r, r).named("log_m");
  return fma(steps, Constants::ln2[0] / FloatFormat<float>::min_normal, log_m);
}

/// log(x) = k log(2) + log(c) + log(1 + r).
Value<double> log_core_f64(Value<u64> bits) {
  using Constants = Coefficients<double>;
  const auto [k, log_c, r] = reduce(bits);
  const auto head = fma(k, Constants::ln2[0], log_c).named("head");
  const auto tail = fma(polynomial(Constants::log, r), r * r, fma(k, Constants::ln2[1], r));
  return head + tail.named("tail");
}

/// k + r comes first, because that sum is exact where k and log2(1 + r) cancel most.
Value<float> log2_core(Value<u32> bits) {
  constexpr double log2e = std::numbers::log2e;
  const auto [steps, r] = reduce(bits);
  const auto excess = fma(polynomial(Coefficients<float>::log, r) * r, log2e, log2e - 1);
  return fma(r, excess.named("excess"), fma(steps, 1.0 / FloatFormat<float>::min_normal, r));
}

Value<double> log2_core(Value<u64> bits) {
  constexpr double log2e = std::numbers::log2e;
  const auto [k, log_c, r] = reduce(bits);
  const auto higher = (polynomial(Coefficients<double>::log, r) * (r * r)).named("higher");
  return k + fma(log_c, log2e, fma(r, log2e, higher * log2e));
}

Value<float> log_core(Value<u32> bits) {
  return call({"log_core_f32", {"bits"}}, log_core_f32, bits);
}

Value<double> log_core(Value<u64> bits) {
  return call({"log_core_f64", {"bits"}}, log_core_f64, bits);
}

template <class Real>
Value<Real> log_of_normal_body(Value<Real> x) {
  return log_core(bit_cast<BitsOf<Real>>(x));
}

/// Extends a logarithm's core to every x.
template <class Real>
Value<Real> with_special_cases(Value<Real> (*core)(Value<BitsOf<Real>>), Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  const auto bits = bit_cast<Bits>(x).named("bits");
  Var<Bits> result(bit_cast<Bits>(core(bits)), "result");
  if_(bits - Format::min_normal >= Format::infinity - Format::min_normal, [&] {
    const auto of_subnormal = bit_cast<Bits>(core(normalised<Real>(bits)));
    const auto of_other = select(bits == Format::infinity, bits, Format::quiet_nan);
    const auto of_nonzero = select(bits < Format::min_normal, of_subnormal, of_other);
    result = select((bits & ~Format::sign) == 0, Format::sign | Format::infinity, of_nonzero);
  });
  return bit_cast<Real>(result);
}

template <class Real>
Value<Real> log_body(Value<Real> x) {
  return with_special_cases<Real>(log_core, x);
}

template <class Real>
Value<Real> log2_body(Value<Real> x) {
  return with_special_cases<Real>(log2_core, x);
}

/// log(u) + (1 + x - u) / u, where u is 1 + x as rounded. A device's own log is never used, since
/// it has no relative precision near 1.
template <class Real>
Value<Real> log1p_body(Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  constexpr Bits minus_one = Format::encode(-1);
  const auto bits = bit_cast<Bits>(x).named("bits");
  const auto u = (1 + x).named("u");
  const auto usual = (log_core(bit_cast<Bits>(u)) + (x - (u - 1)) / u).named("usual");
  const auto is_itself = (bits & ~Format::sign) <= Format::min_normal || bits == Format::infinity;
  const auto is_inside = bits < Format::infinity || (bits >= Format::sign && bits < minus_one);
  const auto outside =
      select(bits == minus_one, Value<Bits>(Format::sign | Format::infinity), Format::quiet_nan);
  return bit_cast<Real>(select(is_itself, bits, select(is_inside, bit_cast<Bits>(usual), outside)));
}

}  // namespace
}  // namespace variate::ir

namespace variate {

Value<float> log(const Operand<float>& x) {
  return ir::library_call("log", Native::log, ir::log_body<float>, x);
}

Value<double> log(const Operand<double>& x) {
  return ir::library_call("log", Native::log, ir::log_body<double>, x);
}

Value<float> log_of_normal(const Operand<float>& x) {
  return ir::library_call("log_of_normal", Native::log, ir::log_of_normal_body<float>, x);
}

Value<double> log_of_normal(const Operand<double>& x) {
  return ir::library_call("log_of_normal", Native::log, ir::log_of_normal_body<double>, x);
}

Value<float> log1p(const Operand<float>& x) {
  return ir::library_call("log1p", Native::none, ir::log1p_body<float>, x);
}

Value<double> log1p(const Operand<double>& x) {
  return ir::library_call("log1p", Native::none, ir::log1p_body<double>, x);
}

Value<float> log2(const Operand<float>& x) {
  return ir::library_call("log2", Native::none, ir::log2_body<float>, x);
}

Value<double> log2(const Operand<double>& x) {
  return ir::library_call("log2", Native::none, ir::log2_body<double>, x);
}

}  // namespace variate
