#include "variate/distributions/primitives/bounds.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "variate/distributions/primitives/double_float.hpp"
#include "variate/ir/math/float_format.hpp"

namespace variate {
namespace {

/// By its bits, since x may be infinite.
template <class Real>
Value<Real> within(Real most, Value<Real> x) {
  using Format = ir::FloatFormat<Real>;
  const auto bits = bit_cast<WordOf<Real>>(x);
  return bit_cast<Real>(min(bits & ~Format::sign, Format::encode(most)) | (bits & Format::sign));
}

template <class Real>
Value<Real> floor_in(DType dtype, Value<Real> x) {
  const Value<Real> finite = within(static_cast<Real>(greatest(dtype)), x);
  return is_half(dtype) ? cast<Real>(round_down(dtype, finite)) : finite;
}

}  // namespace

template <class Real>
Value<Real> next_below(Value<Real> x) {
  const auto bits = bit_cast<WordOf<Real>>(x);
  const Value<Real> below = bit_cast<Real>(select(x > 0, bits - 1, bits + 1)).named("neighbour");
  return select(x == 0, -least_kept<Real>, select(x == least_kept<Real>, 0, below)).named("below");
}

template <class Real>
AnyValue round_down(DType dtype, Value<Real> x) {
  const AnyValue nearest = cast(dtype, x);
  const Value<u16> bits = bit_cast<u16>(nearest);
  const Value<u16> below = select(x > 0, bits - 1, bits + 1);
  return bit_cast(dtype, select(cast<Real>(nearest) > x, below, bits));
}

template <class Real>
Bounds<Real> bounds_in(DType dtype, Value<Real> low, Value<Real> high) {
  const Value<Real> least = (0 - floor_in(dtype, -low)).named("least");
  return {least, max(floor_in(dtype, high), least).named("most")};
}

template <class Real>
Bounds<Real> bounds_in(DType dtype, const Param& low, const Param& high) {
  const Value<Real> end = high.as<Real>();
  const Value<bool> rose = end != 0 && high.lifted_rest<Real>() < 0;
  return bounds_in(dtype, low.ceiling<Real>(), select(rose, next_below(end), end));
}

void require_interval(DType dtype, std::string_view low_name, Number low,
                      std::string_view high_name, Number high) {
  const auto shown = [](Number x) { return static_cast<double>(x); };
  if (high < low) {
    throw InputError(fmt::format("{} ({}) is below {} ({}); swap them", high_name, shown(high),
                                 low_name, shown(low)));
  }
  if (low < high && std::isfinite(low) && ceiling_in(dtype, low) >= high) {
    const DType finer = ceiling_in(DType::f32, low) < high ? DType::f32 : DType::f64;
    throw InputError(fmt::format(
        "no {} lies in [{}, {}); widen the interval{}", name_of(dtype), shown(low), shown(high),
        finer == dtype ? "" : fmt::format(", or use the dtype {}", name_of(finer))));
  }
}

Spread spread_between(Number low, Number high) {
  return {std::max(std::abs(low), std::abs(high)), (high - low) / 4};
}

template <class Real>
Value<bool> is_interval(DType dtype, const Param& low, const Param& high) {
  const Value<Real> end = high.ceiling<Real>();
  const Value<bool> has_value = bounds_in(dtype, low.ceiling<Real>(), end).least < end;
  const auto of = [](const Param& bound) {
    const Value<Real> head = bound.as<Real>();
    return DoubleFloat<Real>{head, select(head == 0, 0, bound.lifted_rest<Real>())};
  };
  return !(of(high) < of(low)) && (has_value || !(of(low) < of(high)));
}

template <class Real>
Value<Real> keep_finite(DType dtype, Value<Real> x) {
  const auto most = static_cast<Real>(greatest(dtype));
  return min(max(x, -most), most);
}

template <class Real>
Value<Real> keep_positive(DType dtype, Value<Real> x) {
  return min(max(x, least_positive(dtype)), greatest(dtype));
}

template <class Real>
Value<Real> scale_positive(DType dtype, Value<Real> x, Value<Real> scale) {
  const Value<Real> least =
      select(scale == 0, 0, Value<Real>(least_positive(dtype))).named("least");
  // Adding it saves an operation, and is lost in the rounding. The least f16 is too large for that.
  return dtype == DType::f16 ? max(x * scale, least) : fma(x, scale, least);
}

void require_reach(DType dtype, Number extreme) {
  require_room(dtype, 0, std::min(extreme, std::numeric_limits<Number>::max()));
}

double least_shape(DType dtype, Number (*likely)(Number shape)) {
  // In coarse steps, so that the source does not depend on the last bits of the host's library.
  double shape = 4;
  while (likely(shape) <= greatest(dtype)) {
    shape -= std::ldexp(1.0, std::ilogb(shape) - 6);
  }
  return shape;
}

void require_scaled_reach(DType dtype, const Param& loc, const Param& scale, Number reach) {
  require_reach(dtype, std::abs(loc.number()) + reach * scale.number());
}

void require_shape(DType dtype, std::string_view name, Number shape) {
  const DType real = real_for(dtype);
  if (std::isfinite(shape) && shape > greatest(real) / 4) {
    throw InputError(fmt::format(
        "{} = {:.3g} is beyond what {} can compute with; {}", name, shape, name_of(real),
        real == DType::f32 ? "use the dtype f64" : "bring it nearer to 1"));
  }
}

bool lift_tiny_shapes(std::span<double> shapes) {
  const double largest = std::ranges::max(shapes);
  const auto may_underflow = [](double shape) { return shape > 0 && shape < least_kept<float>; };
  if (std::ranges::none_of(shapes, may_underflow) || largest >= tiny_shape) {
    return false;
  }
  const int lift = std::ilogb(tiny_shape) - std::ilogb(largest);
  std::ranges::transform(shapes, shapes.begin(), [&](double x) { return std::ldexp(x, lift); });
  return true;
}

template Value<float> next_below(Value<float>);
template Value<double> next_below(Value<double>);
template AnyValue round_down(DType, Value<float>);
template AnyValue round_down(DType, Value<double>);
template Bounds<float> bounds_in(DType, Value<float>, Value<float>);
template Bounds<double> bounds_in(DType, Value<double>, Value<double>);
template Bounds<float> bounds_in(DType, const Param&, const Param&);
template Bounds<double> bounds_in(DType, const Param&, const Param&);
template Value<bool> is_interval<float>(DType, const Param&, const Param&);
template Value<bool> is_interval<double>(DType, const Param&, const Param&);
template Value<float> keep_finite(DType, Value<float>);
template Value<double> keep_finite(DType, Value<double>);
template Value<float> keep_positive(DType, Value<float>);
template Value<double> keep_positive(DType, Value<double>);
template Value<float> scale_positive(DType, Value<float>, Value<float>);
template Value<double> scale_positive(DType, Value<double>, Value<double>);

}  // namespace variate
