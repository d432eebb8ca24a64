#pragma once

#include <string>

#include "variate/runtime/inspect/export/manifest.hpp"

namespace variate::runtime {

/// A JavaScript module that holds the kernel's WGSL, and runs it on WebGPU.
std::string javascript_module(const Exported& exported);

}  // namespace variate::runtime
