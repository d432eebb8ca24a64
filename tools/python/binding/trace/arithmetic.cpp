#include "tools/python/binding/trace/arithmetic.hpp"

#include <array>
#include <limits>
#include <span>

#include "variate/ir/build/record.hpp"
#include "variate/ir/calculus/rules.hpp"
#include "variate/ir/front/control.hpp"
#include "variate/ir/front/function.hpp"
#include "variate/ir/front/values.hpp"

namespace variate::python {
namespace {

using Scalars = AnyValue (*)(AnyValue, AnyValue);

/// Calls a function of two scalars for each element. A narrow float is computed in f32.
AnyValue call_each(const char* name, Scalars function, AnyValue a, AnyValue b, SourceLine where) {
  const Type type = ir::apply(ir::Op::add, {a, b}, where).type();
  const DType wide = is_narrow_float(type.scalar) ? DType::f32 : type.scalar;
  const auto element = [&](AnyValue x, int k) {
    return cast(wide, {ir::extract(x, x.type().is_line() ? k : 0, where), where});
  };
  const auto body = [&](std::span<const AnyValue> inputs) {
    return function(inputs[0], inputs[1]);
  };
  ir::Values results;
  for (int k = 0; k < type.width; ++k) {
    const std::array arguments = {element(a, k), element(b, k)};
    results.push_back(
        ir::trace_call({.name = name, .inputs = {"a", "b"}, .where = where}, arguments, body));
  }
  return cast(type.scalar, {ir::make_line(results, where), where});
}

void leave_unless(AnyValue condition) {
  break_if(Value<bool>(!condition));
}

/// Each round takes off a multiple of b with so few bits that an fma rounds nothing.
AnyValue float_remainder(AnyValue a, AnyValue b) {
  using Limits = std::numeric_limits<double>;
  constexpr double leap = 0x1p20;
  const AnyValue size = abs(b);
  const AnyValue is_defined = abs(a) < Limits::infinity() && size > 0;
  const ir::Locals rest({select(is_defined, abs(a), Limits::quiet_NaN())});
  loop([&] {
    const AnyValue left = rest.read()[0];
    leave_unless(left >= size);
    const ir::Locals multiple({size});
    loop([&] {
      const AnyValue larger = multiple.read()[0] * leap;
      leave_unless(larger <= left);
      multiple.write({larger});
    });
    const AnyValue step = multiple.read()[0];
    const AnyValue count = floor(left / step);
    const AnyValue next = fma(-count, step, left);
    rest.write({select(next < 0, next + step, next)});
  });
  return copy_sign(rest.read()[0], a, SourceLine::here());
}

AnyValue has_wrong_sign(AnyValue remainder, AnyValue b) {
  return remainder != 0 && (remainder < 0) != (b < 0);
}

AnyValue float_floor_remainder(AnyValue a, AnyValue b) {
  const AnyValue rest = float_remainder(a, b);
  return copy_sign(select(has_wrong_sign(rest, b), rest + b, rest), b, SourceLine::here());
}

AnyValue float_floor_divide(AnyValue a, AnyValue b) {
  const AnyValue rest = float_remainder(a, b);
  const AnyValue truncated = (a - rest) / b;
  const AnyValue nearly = select(has_wrong_sign(rest, b), truncated - 1, truncated);
  const AnyValue below = floor(nearly);
  const AnyValue whole = select(nearly - below > 0.5, below + 1, below);
  return select(b == 0, a / b, copy_sign(whole, a / b, SourceLine::here()));
}

AnyValue power_by_squaring(AnyValue base, AnyValue exponent) {
  const DType dtype = base.type().scalar;
  const ir::Locals state(
      {ir::constant(dtype, 1, SourceLine::here()), base, cast(unsigned_like(dtype), exponent)});
  loop([&] {
    const ir::Values now = state.read();
    leave_unless(now[2] != 0);
    state.write({select((now[2] & 1) != 0, now[0] * now[1], now[0]), now[1] * now[1], now[2] >> 1});
  });
  return select(exponent < 0 && abs(base) != 1, 0, state.read()[0]);
}

AnyValue is_short(AnyValue count, SourceLine where) {
  const DType dtype = count.type().scalar;
  const AnyValue width = ir::constant(unsigned_like(dtype), bits_of(dtype), where);
  return ir::apply(ir::Op::lt, {cast(unsigned_like(dtype), {count, where}), width}, where);
}

}  // namespace

AnyValue floor_divide(AnyValue a, AnyValue b, SourceLine where) {
  const DType dtype = a.type().scalar;
  if (is_float(dtype)) {
    return call_each("floor_divide", float_floor_divide, a, b, where);
  }
  AnyValue quotient = ir::apply(ir::Op::div, {a, b}, where);
  if (is_signed(dtype)) {
    const AnyValue is_above = has_wrong_sign(truncated_remainder(a, b, where), b);
    quotient = AnyTerm(quotient, where) - cast(dtype, {is_above, where});
  }
  return select(AnyTerm(b == 0, where), 0, quotient);
}

AnyValue floor_remainder(AnyValue a, AnyValue b, SourceLine where) {
  const DType dtype = a.type().scalar;
  if (is_float(dtype)) {
    return call_each("remainder", float_floor_remainder, a, b, where);
  }
  const AnyValue rest = truncated_remainder(a, b, where);
  return is_signed(dtype) ? select(AnyTerm(has_wrong_sign(rest, b), where), rest + b, rest) : rest;
}

AnyValue truncated_remainder(AnyValue a, AnyValue b, SourceLine where) {
  return is_float(a.type().scalar) ? call_each("fmod", float_remainder, a, b, where)
                                   : ir::apply(ir::Op::rem, {a, b}, where);
}

AnyValue shift_left(AnyValue a, AnyValue count, SourceLine where) {
  const AnyValue shifted = ir::apply(ir::Op::shl, {a, count}, where);
  return select(AnyTerm(is_short(count, where), where), shifted, 0);
}

AnyValue shift_right(AnyValue a, AnyValue count, SourceLine where) {
  const DType dtype = a.type().scalar;
  const AnyTerm fits(is_short(count, where), where);
  if (is_signed(dtype)) {
    return ir::apply(ir::Op::shr, {a, select(fits, count, bits_of(dtype) - 1)}, where);
  }
  return select(fits, ir::apply(ir::Op::shr, {a, count}, where), 0);
}

AnyValue integer_power(AnyValue base, AnyValue exponent, SourceLine where) {
  return call_each("integer_power", power_by_squaring, base, exponent, where);
}

AnyValue copy_sign(AnyValue magnitude, AnyValue sign, SourceLine where) {
  const DType dtype = magnitude.type().scalar;
  const DType word = unsigned_like(dtype);
  const u64 top = u64{1} << (bits_of(dtype) - 1);
  const AnyValue bits =
      (bit_cast(word, {magnitude, where}) & (top - 1)) | (bit_cast(word, {sign, where}) & top);
  return ir::any_differentiated_as(bit_cast(dtype, {bits, where}), [&] {
    return select(ir::apply(ir::Op::lt, {sign, ir::constant(dtype, 0, where)}, where),
                  -abs(magnitude), abs(magnitude));
  });
}

}  // namespace variate::python
