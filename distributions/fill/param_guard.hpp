#pragma once

#include "variate/distributions/fill/line_sampler.hpp"

namespace variate::sampling {

/// A sampler's inputs from parameters that the host could not check.
struct GuardedInputs {
  /// A parameter out of its range is replaced with a harmless one, so that no retry loop can spin.
  std::vector<ParamInput> inputs;
  Value<bool> valid;
};

GuardedInputs guard_inputs(const LineSampler& sampler, const Distribution& distribution);

/// `values` where `valid`, and otherwise the dtype's marker: NaN, the least signed integer, the
/// greatest unsigned one, or false.
AnyValue mark_invalid(AnyValue values, Value<bool> valid);

}  // namespace variate::sampling
