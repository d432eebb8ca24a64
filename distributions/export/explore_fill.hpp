#pragma once

#include "variate/distributions/export/export_fill.hpp"
#include "variate/runtime/inspect/explore.hpp"

namespace variate {

/// The most values that `explore_fill` takes.
inline constexpr u64 max_explored_values = 1 << 20;

/// As `explore`, an HTML page, here for a few line sizes and unrolls. It also plots the fill's
/// values, computed on the CPU, and can run its WGSL in the browser and compare the bytes.
std::string explore_fill(const FillSpec& fill);

}  // namespace variate
