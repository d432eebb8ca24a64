#include "variate/distributions/primitives/common_constraints.hpp"

#include <algorithm>
#include <cmath>

namespace variate::sampling {

void require_scaled_reach(const AnyConstraints& constraints, const Param& loc, const Param& scale,
                          double reach) {
  constraints.require_reach([&] { return abs(loc.as<double>()) + reach * scale.as<double>(); });
}

void require_light_tail(const AnyConstraints& constraints, Value<bool> holds) {
  constraints.require_of_dtype(
      holds, "{dtype} cannot hold the tail, where over 1 in 1,000 values would overflow");
}

double least_shape(DType dtype, Number (*likely)(Number shape)) {
  // In coarse steps, so that the source does not depend on the last bits of the host's library.
  double shape = 4;
  while (likely(shape) <= greatest(dtype)) {
    shape -= std::ldexp(1.0, std::ilogb(shape) - 6);
  }
  return shape;
}

void require_computable(const AnyConstraints& constraints, const std::string& name,
                        Value<bool> holds) {
  constraints.require_of_dtype(holds,
                               name + " = {" + name + "} is beyond what {real} can compute with");
}

Spread spread_between(Number low, Number high) {
  return {std::max(std::abs(low), std::abs(high)), (high - low) / 4};
}

void require_counts(const AnyConstraints& constraints, Value<bool> holds) {
  constraints.require_of_dtype(holds, "{dtype} cannot hold every count that the values may reach");
}

}  // namespace variate::sampling
