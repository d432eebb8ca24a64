#include "variate/distributions/stochastic_rounding.hpp"

#include "variate/distributions/samplers/bits.hpp"

namespace variate {

AnyValue stochastic_round(DType dtype, Value<float> x, const KeyArg& key, const Index& index,
                          EngineRef engine) {
  return stochastic_round(dtype, x, draw<u32>(Bits{}, key, index, engine), index.where);
}

}  // namespace variate
