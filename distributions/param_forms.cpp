#include "variate/distributions/param_forms.hpp"

#include <algorithm>
#include <cmath>

#include "variate/distributions/float_limits.hpp"
#include "variate/ir/math/float_format.hpp"

namespace variate {
namespace {

static_assert(std::numeric_limits<Number>::digits >= 64);

using Kind = ParamForm::Kind;

constexpr double two_to_63 = 0x1p63;

template <class Real>
Real real_of_number(Number number, Kind kind) {
  auto x = static_cast<Real>(number);
  if (kind == Kind::ceiling && x < number) {
    x = std::nextafter(x, std::numeric_limits<Real>::infinity());
  }
  if (std::abs(x) >= least_kept<Real>) {
    return x;
  }
  return kind == Kind::ceiling && x > 0 ? least_kept<Real> : 0;
}

template <class Real>
Value<Real> real_of_value(AnyValue value, Kind kind) {
  using Format = ir::FloatFormat<Real>;
  using Bits = ir::BitsOf<Real>;
  const Value<Real> nearest = cast<Real>(value);
  Value<Bits> bits = bit_cast<Bits>(nearest);
  const DType from = value.type().scalar;
  if (kind == Kind::ceiling && bits_of(from) > std::numeric_limits<Real>::digits) {
    const Value<bool> fell(ir::apply(ir::Op::lt, {cast(from, nearest), value}, SourceLine::here()));
    bits = select(fell, select(bits >= Format::sign, bits - 1, bits + 1), bits);
  }
  constexpr Bits least = Format::encode(least_kept<Real>);
  Value<Bits> instead = 0;
  if (kind == Kind::ceiling) {
    instead = select(bits != 0 && bits < Format::sign, least, instead);
  }
  return bit_cast<Real>(select((bits & static_cast<Bits>(~Format::sign)) >= least, bits, instead));
}

template <class Real>
Value<u64> fraction_of_value(AnyValue value) {
  return cast<u64>(min(cast<Real>(value), 1) * two_to_63);
}

}  // namespace

u64 number_in_form(Number number, ParamForm form) {
  if (form.kind == Kind::fraction) {
    return static_cast<u64>(std::clamp<Number>(number, 0, 1) * two_to_63);
  }
  if (is_integer(form.dtype)) {
    const Number whole = std::clamp<Number>(number, -two_to_63, greatest(DType::u64));
    const u64 bits =
        whole < 0 ? static_cast<u64>(static_cast<i64>(whole)) : static_cast<u64>(whole);
    return bits & ir::all_ones(form.dtype);
  }
  return form.dtype == DType::f32 ? ir::to_bits(real_of_number<float>(number, form.kind))
                                  : ir::to_bits(real_of_number<double>(number, form.kind));
}

AnyValue value_in_form(AnyValue value, ParamForm form) {
  if (form.kind == Kind::fraction) {
    const bool is_wide = value.type().scalar == DType::f64;
    return (is_wide ? fraction_of_value<double>(value) : fraction_of_value<float>(value)).any();
  }
  if (is_integer(form.dtype)) {
    return cast(form.dtype, value);
  }
  return form.dtype == DType::f32 ? real_of_value<float>(value, form.kind).any()
                                  : real_of_value<double>(value, form.kind).any();
}

}  // namespace variate
