#include "variate/distributions/samplers/real/stochastic_rounding.hpp"

#include "variate/distributions/draw/fair_word.hpp"

namespace variate {

AnyValue stochastic_round(DType dtype, Value<float> x, const KeyArg& key, const Index& index,
                          EngineRef engine) {
  const Value<u32> word = draw<u32>(sampling::FairWord{}, key, index, engine);
  return stochastic_round(dtype, x, word, index.where);
}

}  // namespace variate
