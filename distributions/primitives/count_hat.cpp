#include "variate/distributions/primitives/count_hat.hpp"

#include <cmath>
#include <numbers>

#include "variate/distributions/primitives/unit_interval.hpp"
#include "variate/ir/math/float_format.hpp"
#include "variate/ir/math/library_call.hpp"

namespace variate::sampling {
namespace {

/// A deviation spans 2^8 to 2^9 cells, where those are wider than one count.
constexpr int cells_per_deviation_bits = 8;
/// At least 32 deviations.
constexpr double farthest_cell = 1 << 14;
constexpr double root_of_two_pi = 2.5066282746310005;

/// The series of `stirling_excess` in odd powers of 1 / y.
constexpr std::array excess_series = {1.0 / 24, -7.0 / 2880, 31.0 / 40320, -127.0 / 215040,
                                      511.0 / 608256};
constexpr int excess_rows = 16;

template <class T>
constexpr T excess_by_series(T y, int terms) {
  const T inverse = 1 / y;
  T sum = excess_series.at(terms - 1);
  for (int k = terms - 2; k >= 0; --k) {
    sum = sum * (inverse * inverse) + excess_series.at(k);
  }
  return sum * inverse;
}

/// The excess of k - 1 is that of k plus the sum of (2k)^-j / (j (j + 1)) over even j.
template <class Real>
constexpr std::array<Real, excess_rows> small_excesses() {
  std::array<Real, excess_rows> rows{};
  double excess = excess_by_series(excess_rows + 0.5, excess_series.size());
  for (int k = excess_rows; k > 0; --k) {
    double power = 1;
    double step = 0;
    for (int j = 2; j <= 50; j += 2) {
      power /= 4 * k * k;
      step += power / (j * (j + 1));
    }
    excess += step;
    rows.at(k - 1) = static_cast<Real>(excess);
  }
  return rows;
}

/// y log(y / mean) - distance. With m the mean times the power of 2 that brings it nearest to y,
/// log(y / m) is 2 atanh(v), for v = (y - m) / (y + m) of at most 0.2.
template <class Real>
Value<Real> deviance(Value<Real> y, Value<Real> mean, Value<Real> distance) {
  using Format = ir::FloatFormat<Real>;
  using Bits = ir::BitsOf<Real>;
  const Value<Bits> apart = bit_cast<Bits>(y) - bit_cast<Bits>(mean);
  const Value<Bits> exponent = (apart + Format::min_normal / 2) & ~Format::mantissa_mask;
  const Value<Real> m = bit_cast<Real>(bit_cast<Bits>(mean) + exponent).named("m");
  const Value<Real> gap = (distance - (m - mean)).named("gap");
  const Value<Real> v = (gap / (y + m)).named("v");

  const int last_power = sizeof(Real) == 4 ? 9 : 23;
  Value<Real> series = 2.0 / last_power;
  for (int power = last_power - 2; power >= 3; power -= 2) {
    series = fma(series, v * v, 2.0 / power);
  }
  const Value<Real> log_of_power = cast<Real>(bit_cast<typename Format::SignedBits>(exponent)) *
                                   (std::numbers::ln2 / Format::min_normal);
  return fma(fma(y * (v * v), series, gap), v, fma(y, log_of_power, mean - m));
}

}  // namespace

template <class Real>
CountHat<Real>::CountHat(const DoubleFloat<Real>& mean, Value<Real> p, std::optional<double> share)
    : CountHat(mean, p, sqrt(mean.head * (1 - p)).named("deviation"), share) {}

template <class Real>
CountHat<Real>::CountHat(const DoubleFloat<Real>& mean, Value<Real> p, Value<Real> deviation,
                         std::optional<double> share)
    : anchor_(floor(mean.head).named("anchor")), whole_anchor_(cast<Word>(anchor_)) {
  using Format = ir::FloatFormat<Real>;
  const Value<Real> beyond_anchor = mean.head - anchor_ + mean.rest;
  anchor_distance_ = (0.5 - beyond_anchor).named("anchor_distance");

  constexpr Word first_wide = Format::bias + cells_per_deviation_bits;
  const Value<Word> exponent = bit_cast<Word>(deviation) >> Format::mantissa_width;
  cell_bits_ = (max(exponent, first_wide) - first_wide).named("cell_bits");
  cell_mask_ = ((Word{1} << cell_bits_) - 1).named("cell_mask");
  const Value<Real> cells_per_count =
      bit_cast<Real>((Format::bias - cell_bits_) << Format::mantissa_width);

  const Value<Real> spread = (deviation * cells_per_count).named("spread");
  b_ = fma(spread, 2.53, 1.15).named("b");
  a_ = fma(b_, 0.0248, fma(p, 0.01, -0.0873)).named("a");
  twice_a_ = 2 * a_;
  c_ = ((beyond_anchor + (0.5 - p)) * cells_per_count).named("c");
  // The paper's height has room for weights that peak a little above 1, or slope within a cell.
  const Value<Real> height = share ? Value<Real>(root_of_two_pi / *share) : 2.83 + 5.1 / b_;
  alpha_ = (height * spread).named("alpha");
}

template <class Real>
auto CountHat<Real>::propose(Value<Word> place_word, Value<Word> height_word) const -> Candidate {
  using Integer = std::make_signed_t<Word>;
  // Read as signed, the word is its distance from the nearer end, so both tails are fine-grained.
  const Value<Real> folded = cast<Real>(bit_cast<Integer>(place_word | 1)).named("folded");
  const Value<Real> us = (abs(folded) * std::ldexp(1.0, -ir::FloatFormat<Real>::width)).named("us");
  const Value<Real> inverse = (1 / us).named("inverse");
  const Value<Real> away = (fma(twice_a_, inverse, b_) * (0.5 - us)).named("away");
  const Value<Integer> cell = cast<Integer>(floor(c_ + select(folded < 0, away, -away)));
  const Value<Word> step = (bit_cast<Word>(cell) << cell_bits_) | (height_word & cell_mask_);
  const Value<Real> real_step = cast<Real>(bit_cast<Integer>(step)).named("step");
  return {.count = whole_anchor_ + step,
          .step = real_step,
          .distance = (real_step + anchor_distance_).named("distance"),
          .is_near = away < farthest_cell,
          .slope = fma(a_ * inverse, inverse, b_).named("slope"),
          .height = (open_unit(height_word) * alpha_).named("height")};
}

template <class Real>
Value<bool> CountHat<Real>::Candidate::passes(Value<Real> log_weight) const {
  // No height is as low as this floor, which keeps subnormals away.
  return is_near && height <= slope * exp(max(log_weight, -80));
}

template <class Real>
Value<Real> stirling_excess(Value<Real> y) {
  static constexpr std::array rows = small_excesses<Real>();
  static const auto& table = *new Table<Real>(ir::name_with_dtype<Real>("stirling_excess"), rows);
  Var<Real> excess(excess_by_series(y, sizeof(Real) == 4 ? 2 : excess_series.size()), "excess");
  if_(y < excess_rows, [&] { excess = table[cast<u32>(y)]; });
  return excess;
}

template <class Real>
Value<Real> log_count_weight(Value<Real> middle, Value<Real> mean, Value<Real> distance) {
  const auto body = [](Value<Real> y, Value<Real> centre, Value<Real> offset) {
    // A statement of its own, since the other operand branches and their order is unspecified.
    const Value<Real> fall = deviance(y, centre, offset);
    return stirling_excess(y) - fall;
  };
  return call({ir::name_with_dtype<Real>("log_count_weight"), {"middle", "mean", "distance"}}, body,
              middle, mean, distance);
}

template class CountHat<float>;
template class CountHat<double>;
template Value<float> stirling_excess(Value<float>);
template Value<double> stirling_excess(Value<double>);
template Value<float> log_count_weight(Value<float>, Value<float>, Value<float>);
template Value<double> log_count_weight(Value<double>, Value<double>, Value<double>);

}  // namespace variate::sampling
