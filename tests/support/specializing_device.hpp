#pragma once

#include <functional>

#include "variate/ir/core/program.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate::test {

/// The interpreter, given the variants that a GPU would get. It checks their bounds, their races
/// and each promise of alignment. `observe` sees every program that it loads.
Device specializing_reference(std::function<void(const ir::Program&)> observe = {});

}  // namespace variate::test
