#pragma once

#include "variate/distributions/export/export_fill.hpp"
#include "variate/runtime/inspect/explore.hpp"

namespace variate {

inline constexpr u64 max_explored_values = 1 << 20;

/// As `explore`, over a few line sizes and unrolls. The page also plots the fill's values, which
/// are made on the CPU, and can run its WGSL in the browser and compare the bytes.
std::string explore_fill(const FillSpec& fill);

}  // namespace variate
