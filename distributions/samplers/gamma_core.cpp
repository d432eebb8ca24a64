#include "variate/distributions/samplers/gamma_core.hpp"

#include <cmath>

#include "variate/distributions/samplers/normal.hpp"
#include "variate/ir/math/library_call.hpp"

namespace variate {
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

/// The candidate d (1 + t)^3, with t = c z, and the margin by which it passed: it is accepted if
/// that is positive.
template <class Real>
Line<Real> candidate(Value<Real> d, Value<Real> c, Value<WordOf<Real>> normal_word,
                     Value<WordOf<Real>> uniform_word) {
  const Value<Real> z = standard_normal(normal_word).named("z");
  const Value<Real> t = (c * z).named("t");
  const Value<Real> root = (1 + t).named("root");

  // The log of the acceptance ratio is 3 d (log(1 + t) - t + t^2 / 2 - t^3 / 3). With a large shape
  // t is small and that cancels, as does the cube's last digit, so both have a second form.
  const Value<bool> is_near = (abs(t) < 1.0 / 16).named("is_near");
  const Value<Real> rounded_t = root - 1;
  const Value<Real> cubic = fma(fma(rounded_t, -1.0 / 3, 0.5), rounded_t, -1);
  const Value<Real> far_ratio = 3 * fma(cubic, rounded_t, log_of_normal(root)) * d;
  const Value<Real> zt = z * t;
  const Value<Real> near_ratio = zt * zt * (1.0 / 3) * log_remainder(t);
  const Value<Real> log_ratio = select(is_near, near_ratio, far_ratio).named("log_ratio");

  const Value<Real> near_value = fma(d, t * fma(t, t + 3, 3), d);
  const Value<Real> value = select(is_near, near_value, root * root * root * d);
  const Value<Real> margin = log_ratio - log_of_normal(open_unit(uniform_word));
  return {value.named("value"), select(root > 0, margin.named("margin"), -1)};
}

}  // namespace

template <class Real>
GammaAttempt<Real> attempt_gamma(Value<Real> shape, Value<WordOf<Real>> normal_word,
                                 Value<WordOf<Real>> uniform_word) {
  const Value<bool> is_raised = (shape < 1).named("is_raised");
  const Value<Real> d = (select(is_raised, shape + 1, shape) - 1.0 / 3).named("d");
  const Value<Real> c = (1 / (3 * sqrt(d))).named("c");
  const Line<Real> result = call(
      {ir::name_with_dtype<Real>("gamma_candidate"), {"d", "c", "normal_word", "uniform_word"}},
      candidate<Real>, d, c, normal_word, uniform_word);
  // An exponential has no memory, so what is left of -log(u) after the test is a fresh one.
  return {result[0], select(is_raised, result[1], 0), result[1] > 0};
}

template GammaAttempt<float> attempt_gamma(Value<float>, Value<u32>, Value<u32>);
template GammaAttempt<double> attempt_gamma(Value<double>, Value<u64>, Value<u64>);

Number gamma_reach(DType dtype, Number shape) {
  const Number d = (shape < 1 ? shape + 1 : shape) - Number{1} / 3;
  const Number root = 1 + normal_reach(dtype) / (3 * std::sqrt(d));
  // The last factor leaves room for rounding.
  return d * root * root * root * 1.000001L;
}

}  // namespace variate
