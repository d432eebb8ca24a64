#pragma once

#include "variate/distributions/samplers/count_method.hpp"
#include "variate/distributions/samplers/double_float.hpp"

namespace variate {

/// Sequential search below a mean of 16. From there Hörmann, "The transformed rejection method for
/// generating Poisson random variables" (1993), with the hat that binomials use: see CountHat.
struct Poisson {
  Param lam = 1;
  Param method = CountMethod::direct;

  static Description describe();
  void check(DType dtype) const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;
  std::optional<Distribution> resolve() const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const;
};

/// In a mixture, a rejection also throws the mean away. That favours no mean only if all are
/// accepted equally often, which costs a quarter of the attempts.
enum class Acceptance : u8 { best, even };

template <class Real>
Attempt attempt_poisson(DoubleFloat<Real> mean, Value<WordOf<Real>> first_word,
                        Value<WordOf<Real>> second_word, Acceptance acceptance);

}  // namespace variate
