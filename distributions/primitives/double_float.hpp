#pragma once

#include "variate/distributions/params/param.hpp"

namespace variate::sampling {

/// A number in twice the precision of Real, after Dekker, "A floating-point technique for extending
/// the available precision" (1971). It lets f32 tell apart all the counts that 32 bits hold.
template <class Real>
struct DoubleFloat {
  Value<Real> head;
  /// At most a few units of the head's last place.
  Value<Real> rest;

  static DoubleFloat of(const Param& param) { return {param.as<Real>(), param.rest<Real>()}; }

  /// Exactly a + b, where a is 0 or not below b in magnitude.
  static DoubleFloat sum(Value<Real> a, Value<Real> b) {
    const Value<Real> head = a + b;
    return {head, b - (head - a)};
  }

  /// 1 minus a probability, with all its digits also where that is near 1.
  DoubleFloat complement() const {
    const DoubleFloat coarse = sum(1, -head);
    return sum(coarse.head, coarse.rest - rest);
  }

  DoubleFloat operator*(const DoubleFloat& other) const {
    const Value<Real> product = head * other.head;
    return {product, fma(head, other.head, -product) + fma(head, other.rest, rest * other.head)};
  }

  /// For a positive divisor.
  DoubleFloat operator/(const DoubleFloat& other) const {
    const Value<Real> quotient = head / other.head;
    const Value<Real> lost = fma(-quotient, other.head, head) + fma(-quotient, other.rest, rest);
    // A smaller rest moves no count, and its products might be subnormal.
    return {quotient, select(abs(lost) >= other.head * 0x1p-68, lost / other.head, 0)};
  }

  /// The comparison is exact for pairs that come straight from parameters.
  Value<bool> operator<(const DoubleFloat& other) const {
    return head < other.head || (head == other.head && rest < other.rest);
  }

  static DoubleFloat choose(Value<bool> condition, const DoubleFloat& a, const DoubleFloat& b) {
    return {select(condition, a.head, b.head), select(condition, a.rest, b.rest)};
  }
};

}  // namespace variate::sampling
