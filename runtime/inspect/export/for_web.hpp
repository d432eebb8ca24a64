#pragma once

#include "variate/runtime/inspect/export/files.hpp"

namespace variate::runtime {

/// WGSL, and a JavaScript module that runs it.
TargetFiles for_web(const Exported& exported, std::string_view architecture);

/// What `loadKernel` of web/launch.js takes: the manifest, and WGSL for GPUs and for any device.
/// `is_standalone` is as in WgslOptions, and `encode` makes a source into JSON.
Json web_kernel(const Exported& exported, bool is_standalone,
                const std::function<Json(const std::string&)>& encode);

}  // namespace variate::runtime
