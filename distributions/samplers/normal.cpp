#include "variate/distributions/samplers/normal.hpp"

#include "variate/distributions/samplers/bounds.hpp"

namespace variate {

void Normal::check(DType dtype) const {
  require_scaled_reach(dtype, loc, scale, normal_reach(dtype));
}

}  // namespace variate
