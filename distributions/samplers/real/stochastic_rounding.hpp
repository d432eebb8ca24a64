#pragma once

#include "variate/distributions/draw/draw.hpp"
#include "variate/distributions/samplers/real/stochastic_round.hpp"

namespace variate {

/// `stochastic_round` with the word that a fill of StochasticRound has at that index.
AnyValue stochastic_round(DType dtype, Value<float> x, const KeyArg& key, const Index& index,
                          EngineRef engine = {});

template <Scalar Half>
Value<Half> stochastic_round(Value<float> x, const KeyArg& key, const Index& index,
                             EngineRef engine = {}) {
  return Value<Half>(stochastic_round(dtype_of<Half>(), x, key, index, engine));
}

}  // namespace variate
