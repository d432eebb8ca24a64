#include "variate/distributions/primitives/gamma_core.hpp"

#include <algorithm>
#include <cmath>

#include "variate/distributions/primitives/unit_interval.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/library_call.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::sampling {
namespace {

/// (log(1 + t) - t + t^2 / 2 - t^3 / 3) / t^4 for |t| < 1/16, by its series.
template <class Real>
Value<Real> log_remainder(Value<Real> t) {
  const int last = sizeof(Real) == 4 ? 7 : 14;
  const auto coefficient = [](int power) { return (power % 2 == 0 ? -1.0 : 1.0) / power; };
  Value<Real> sum = coefficient(last);
  for (int power = last - 1; power >= 4; --power) {
    sum = fma(sum, t, coefficient(power));
  }
  return sum;
}

/// With a large shape, t is small. Then the cube loses digits and the acceptance ratio cancels, so
/// both have a second form.
template <class Real>
Value<bool> is_near(Value<Real> t) {
  return (abs(t) < 1.0 / 16).named("is_near");
}

/// The log of the acceptance ratio: 3 d (log(1 + t) - t + t^2 / 2 - t^3 / 3).
template <class Real>
Value<Real> log_ratio(Value<Real> d, Value<Real> z, Value<Real> t) {
  const Value<Real> rounded_t = (1 + t) - 1;
  const Value<Real> cubic = fma(fma(rounded_t, -1.0 / 3, 0.5), rounded_t, -1);
  const Value<Real> far_ratio = 3 * fma(cubic, rounded_t, log_of_normal(1 + t)) * d;
  const Value<Real> near_ratio = (z * t) * (z * t) * (1.0 / 3) * log_remainder(t);
  return select(is_near(t), near_ratio, far_ratio).named("log_ratio");
}

/// The candidate d (1 + t)^3, with t = c z, and a margin: it is accepted if that is positive. Where
/// `wants_margin`, that is the exact one by which the uniform's logarithm passed.
template <class Real>
Line<Real> candidate(Value<Real> d, Value<Real> c, Value<bool> wants_margin,
                     Value<WordOf<Real>> normal_word, Value<WordOf<Real>> uniform_word) {
  const Value<Real> z = standard_normal(normal_word).named("z");
  const Value<Real> t = (c * z).named("t");
  const Value<Real> root = (1 + t).named("root");
  const Value<Real> near_value = fma(d, t * fma(t, t + 3, 3), d);
  const Value<Real> value = select(is_near(t), near_value, root * root * root * d).named("value");

  // The ratio is at least 1 - (z t)^2 / (12 min(1, root)). That is so tight that few but the
  // rejected need the logarithms.
  const Value<Real> room = (unit(~uniform_word) * min(root, 1)).named("room");
  Var<Real> margin(fma((z * t) * (z * t), -1.0 / 12, room), "margin");
  if_(wants_margin || margin <= 0x1p-60, [&] {
    margin = select(root > 0, log_ratio(d, z, t) - log_of_normal(open_unit(uniform_word)), -1);
  });
  return {value, margin};
}

}  // namespace

template <class Real>
GammaAttempt<Real> attempt_gamma(Value<Real> shape, Value<WordOf<Real>> normal_word,
                                 Value<WordOf<Real>> uniform_word) {
  const Value<bool> is_raised = (shape < 1).named("is_raised");
  const Value<Real> d = (select(is_raised, shape + 1, shape) - 1.0 / 3).named("d");
  const Value<Real> c = (1 / (3 * sqrt(d))).named("c");
  const Line<Real> result = call({ir::name_with_dtype<Real>("gamma_candidate"),
                                  {"d", "c", "wants_margin", "normal_word", "uniform_word"}},
                                 candidate<Real>, d, c, is_raised, normal_word, uniform_word);
  // An exponential has no memory, so what is left of -log(u) after the test is a fresh one.
  const Value<Real> decay = select(is_raised, result[1], 0);
  const Value<Real> value = differentiated_as(result[0], [&] {
    return exp(
        as_log_gamma(log_of_normal(result[0]), select(continuous(is_raised), shape + 1, shape)));
  });
  return {value, Value<Real>(ir::held(decay.any())), continuous(result[1] > 0)};
}

template <class Real>
Value<Real> GammaAttempt<Real>::logarithm(Value<Real> shape) const {
  return as_log_gamma(keep_finite(dtype_of<Real>(), log_of_normal(value) - decay / shape), shape);
}

template <class Real>
Value<Real> GammaAttempt<Real>::log_ratio(Value<Real> shape, const GammaAttempt& other,
                                          Value<Real> other_shape) const {
  const auto over_mean = [](const GammaAttempt& attempt, Value<Real> k) {
    return log_of_normal(attempt.value / max(k, 1)) - log_of_normal(min(k, 1)) - attempt.decay / k;
  };
  // Below this, the integral's nodes would overflow.
  const Value<Real> upper = max(shape, 0x1p-60);
  const Value<Real> lower = max(other_shape, 0x1p-60);
  const Value<Real> above = over_mean(*this, upper);
  return as_log_ratio(above - over_mean(other, lower), upper, lower);
}

template struct GammaAttempt<float>;
template struct GammaAttempt<double>;

template GammaAttempt<float> attempt_gamma(Value<float>, Value<u32>, Value<u32>);
template GammaAttempt<double> attempt_gamma(Value<double>, Value<u64>, Value<u64>);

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

}  // namespace variate::sampling
