#include "variate/distributions/model/constraints.hpp"

#include <limits>

#include "variate/distributions/params/dtype_limits.hpp"

namespace variate {

void AnyConstraints::require(const Operand<bool>& holds, std::string message,
                             const Figures& figures) const {
  collected_->push_back({.holds = holds, .message = std::move(message)});
  if (is_on_host_ && figures) {
    collected_->back().figures = figures();
  }
}

void AnyConstraints::require_of_dtype(const Operand<bool>& holds, std::string message,
                                      const Figures& figures) const {
  require(holds, std::move(message), figures);
  collected_->back().depends_on_dtype = true;
}

void AnyConstraints::require_reach(const std::function<Value<double>()>& extreme) const {
  if (is_on_host_) {
    const Value<double> bound = extreme();
    require_of_dtype(bound <= greatest(dtype_), "{dtype} cannot hold values that may reach {0}",
                     [&] { return std::vector{min(bound, std::numeric_limits<double>::max())}; });
  }
}

}  // namespace variate
