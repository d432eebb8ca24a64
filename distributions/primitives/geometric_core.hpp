#pragma once

// The parts of a geometric count, which is the whole part of an exponential over a rate.

#include "variate/distributions/model/draws.hpp"
#include "variate/distributions/params/dtype_limits.hpp"
#include "variate/distributions/primitives/double_float.hpp"
#include "variate/distributions/primitives/unit_interval.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/float_format.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::sampling {

/// A little beyond -log(2^-65), the greatest exponential that is drawn.
inline constexpr double fine_reach = 45.06;

/// -log(1 - p), and for p = 1 a number so large that every count is 1.
template <class Real>
Value<Real> geometric_rate(const DoubleFloat<Real>& p) {
  const Value<Real> failure = p.complement().head;
  const Value<Real> of_large = select(failure > 0, -log_of_normal(failure), 2 * fine_reach);
  return select(p.head > 0.5, of_large, -log1p(-p.head)).named("rate");
}

/// Whether the dtype holds every count at that rate.
template <class Real>
Value<bool> holds_geometric(DType dtype, Value<Real> rate) {
  return rate > static_cast<double>(fine_reach / greatest_whole(dtype));
}

/// At a small rate a float is too coarse to reach every count. But the quotient and the remainder
/// of a geometric by 2^j are independent: one is geometric too, and the other is almost uniform.
template <class Real>
struct SplitRate {
  Value<WordOf<Real>> low_bits;
  /// The quotient's rate, which is at least 2^-9, or 2^-27 in f64.
  Value<Real> coarse_rate;
};

template <class Real>
SplitRate<Real> split_rate(Value<Real> rate) {
  using Format = ir::FloatFormat<Real>;
  using Word = WordOf<Real>;
  constexpr Word least_exponent = Format::bias - (sizeof(Real) == 4 ? 9 : 27);
  const Value<Word> exponent = bit_cast<Word>(rate) >> Format::mantissa_width;
  const Value<Word> low_bits = (least_exponent - min(exponent, least_exponent)).named("low_bits");
  return {low_bits, bit_cast<Real>(bit_cast<Word>(rate) + (low_bits << Format::mantissa_width))};
}

/// A uniform on (0, 1) from word 0, which reaches 2^-65 in f32 too. There the word `spare` refines
/// the few that are near 0.
template <class Real>
Value<Real> fine_unit(const Draws<Real>& draws, int spare) {
  const Value<WordOf<Real>> word = draws[0];
  Var<Real> u(open_unit(word), "u");
  if constexpr (sizeof(Real) == 4) {
    if_(word < 1U << 16, [&] { u = (cast<Real>(word) + open_unit(draws[spare])) * 0x1p-32; });
  }
  return u;
}

}  // namespace variate::sampling
