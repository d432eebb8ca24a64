#include "variate/distributions/primitives/noncentral_core.hpp"

#include "variate/distributions/primitives/standard_exponential.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::sampling {
namespace {

/// (z + sqrt(nonc))^2. Beside a large root z would lose digits, so there the square is expanded.
template <class Real>
Value<Real> shifted_square(Value<Real> z, Value<Real> nonc) {
  const Value<Real> root = sqrt(nonc).named("root");
  const Value<Real> sum = z + root;
  const Value<Real> expanded = fma(z, sum + root, nonc);
  return select(nonc > 256, expanded, sum * sum);
}

}  // namespace

template <class Real>
NoncentralAttempt<Real> attempt_noncentral(Value<Real> half_df, Value<Real> nonc,
                                           const Draws<Real>& draws, int spare) {
  const Value<bool> has_degree = (half_df >= 0.5).named("has_degree");
  const Value<Real> shape = as_shape(select(has_degree, half_df - 0.5, half_df)).named("shape");
  const Value<WordOf<Real>> normal_word = draws[0];
  const GammaAttempt<Real> gamma = attempt_gamma(shape, normal_word, draws[1]);
  const Value<Real> z = standard_normal(draws[2]).named("z");
  Var<Real> shifted(shifted_square(z, nonc), "shifted");
  if_(!has_degree, [&] {
    const Value<Real> left = fma(standard_exponential(draws[spare]), -2, nonc).named("left");
    const Value<Real> across = standard_normal(draws[spare + 1]).named("across");
    const Value<Real> sum = fma(across, across, shifted_square(z, max(left, 0)));
    shifted = select(left > 0, sum, 0);
  });
  return {shape, gamma, shifted};
}

template NoncentralAttempt<float> attempt_noncentral(Value<float>, Value<float>,
                                                     const Draws<float>&, int);
template NoncentralAttempt<double> attempt_noncentral(Value<double>, Value<double>,
                                                      const Draws<double>&, int);

}  // namespace variate::sampling
