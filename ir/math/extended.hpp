#pragma once

#include "variate/ir/front/value.hpp"
#include "variate/ir/math/float_format.hpp"

namespace variate::ir {

// More precision and more range than a Real has, for the library's own use.

/// The number head + tail, where the tail is about as small as the head's last bit.
template <class Real>
struct Sum {
  Value<Real> head;
  Value<Real> tail;
};

template <class Real>
Sum<Real> exact_product(Value<Real> a, Value<Real> b) {
  const Value<Real> head = a * b;
  return {head, fma(a, b, -head)};
}

/// Dekker's sum, which is exact if `larger` is 0 or has at least the other's magnitude.
template <class Real>
Sum<Real> ordered_sum(Value<Real> larger, Value<Real> smaller) {
  const Value<Real> head = larger + smaller;
  return {head, smaller - (head - larger)};
}

template <class Real>
Sum<Real> operator*(const Sum<Real>& a, Value<Real> b) {
  const Sum<Real> product = exact_product(a.head, b);
  return {product.head, fma(a.tail, b, product.tail)};
}

/// The bits that a positive subnormal would have if the exponent could go below its range.
template <class Real>
Value<BitsOf<Real>> normalised(Value<BitsOf<Real>> bits) {
  using Format = FloatFormat<Real>;
  const auto fraction = bit_cast<Real>(bits | Format::encode(1)) - 1;
  return bit_cast<BitsOf<Real>>(fraction) - Format::exponent_step(Format::bias - 1);
}

/// Rounds to a subnormal where the exponent is too low. The bits of a subnormal are a count of
/// the smallest one, so this scales the number to that unit and rounds it to an integer.
template <class Real>
Value<BitsOf<Real>> underflow(Value<BitsOf<Real>> unbounded) {
  using Format = FloatFormat<Real>;
  constexpr auto to_units = Format::exponent_step(Format::bias - 1 + Format::mantissa_width);
  constexpr Real rounder = Format::power_of_two(Format::mantissa_width);
  const auto rounded = bit_cast<Real>(unbounded + to_units) + rounder;
  const auto subnormal = bit_cast<BitsOf<Real>>(rounded) - Format::encode(rounder);
  const auto is_normal = bit_cast<typename Format::SignedBits>(unbounded) >= Format::min_normal;
  return select(is_normal, unbounded, subnormal.named("subnormal"));
}

/// Up to this magnitude of x, exp(x) is a normal number.
template <class Real>
constexpr Real normal_exp_limit = std::same_as<Real, float> ? 87 : 708;

/// The bits of exp(x) up to that magnitude. Beyond it, the exponent runs out of its field.
template <class Real>
Value<BitsOf<Real>> unbounded_exp(Value<Real> x);

/// The bits of factor * exp(x), down through the subnormals. The factor is from 2^-8 to about 1.
template <class Real>
Value<BitsOf<Real>> scaled_exp(const Sum<Real>& x, Value<Real> factor);

}  // namespace variate::ir
