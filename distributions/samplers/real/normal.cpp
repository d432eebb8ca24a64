#include "variate/distributions/samplers/real/normal.hpp"

#include "variate/distributions/primitives/bounds.hpp"

namespace variate {

void Normal::check(DType dtype) const {
  require_scaled_reach(dtype, loc, scale, normal_reach(dtype));
}

}  // namespace variate
