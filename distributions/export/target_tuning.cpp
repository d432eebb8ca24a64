#include "variate/distributions/export/target_tuning.hpp"

#include <algorithm>

#include "variate/distributions/engines/traversal.hpp"

namespace variate {

DeviceKind device_kind_of(Target target) {
  return target == Target::llvm || target == Target::assembly ? DeviceKind::cpu : DeviceKind::gpu;
}

FillOptions options_for_target(const Distribution& distribution, DType dtype, Target target,
                               FillOptions options) {
  Tuning& tuning = options.tuning;
  if (target != Target::wgsl ||
      sampling::traversal_of(*options.engine).order != sampling::Traversal::Order::tiles ||
      tuning.values_per_thread != 0 || tuning.unroll != 0) {
    return options;
  }
  if (tuning.line_size == 0) {
    constexpr int longest_vector = 4;
    const int usual = fill_tuning(distribution, dtype, DeviceKind::gpu, options).line_size;
    tuning.line_size = std::min(usual, longest_vector);
  }
  tuning.values_per_thread = tuning.line_size;
  return options;
}

}  // namespace variate
