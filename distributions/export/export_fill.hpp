#pragma once

#include "variate/distributions/fill/fill.hpp"
#include "variate/runtime/inspect/export.hpp"

namespace variate {

/// A fill to export or explore. Its parameters, key and `first` become the defaults.
struct FillSpec {
  Distribution distribution;
  DType dtype = DType::f32;
  /// With a counter-based engine and scalar parameters, an export serves any other size too.
  Shape shape = {1};
  Key key = {};
  FillOptions options = {};
};

/// As `export_kernel`, with the fill's launch rule and its parameters' defaults. A prefix names the
/// files and the kernel, in place of one such as "fill_normal_f32".
std::vector<ExportedFile> export_fill(const FillSpec& fill, Target target,
                                      std::string_view architecture = {},
                                      std::string_view prefix = {});

/// Only the sampler, to include in a WGSL, CUDA or HIP kernel of your own. It yields the fill's
/// values:
///  - `PREFIX(seed, stream, index)` has the spec's parameters built in;
///  - `PREFIX_with(seed, stream, index, parameters...)` takes them as it runs. It is left out if
///    there are none, and from WGSL if it would need f64.
/// With a line size in the tuning, both yield line number `index`. An empty prefix means one such
/// as "variate_normal_f32".
ExportedFile export_sampler(const FillSpec& fill, Target target, std::string_view architecture = {},
                            std::string_view prefix = {});

}  // namespace variate
