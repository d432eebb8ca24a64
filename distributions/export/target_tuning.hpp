#pragma once

#include "variate/distributions/fill/fill.hpp"
#include "variate/runtime/compile/emit.hpp"

namespace variate {

/// The kind of device whose default tuning a target's source gets.
DeviceKind device_kind_of(Target target);

/// The options with which `variate emit` prints a fill. WGSL is read and pasted more than timed, so
/// unless the tuning says otherwise, each invocation there makes one short line.
FillOptions options_for_target(const Distribution& distribution, DType dtype, Target target,
                               FillOptions options = {});

}  // namespace variate
