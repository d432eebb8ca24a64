#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// x as f16 or bf16: the neighbour farther from 0 with the probability that makes the mean x, and
/// otherwise the nearer. The probability is exact, but for an f16 below 2^-33, where it is cut to
/// 32 bits. Zeros and infinities stay as they are, and NaN gives the quiet one. Past the greatest
/// finite value, infinity stands in for the next.
AnyValue stochastic_round(DType dtype, Value<float> x, Value<u32> word,
                          SourceLine where = SourceLine::here());

template <Scalar Half>
Value<Half> stochastic_round(Value<float> x, Value<u32> word,
                             SourceLine where = SourceLine::here()) {
  return Value<Half>(stochastic_round(dtype_of<Half>(), x, word, where));
}

/// `x` rounded to one of its two neighbours in the dtype, with the odds that make its mean `x`.
/// Croci, Fasi, Higham, Mary and Mikaitis, "Stochastic rounding: implementation, error analysis and
/// applications" (2022).
struct StochasticRound {
  Param x;

  static Description describe();
  void check(DType dtype) const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
