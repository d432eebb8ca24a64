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

/// Exports a fill as `export_kernel` does, with its launch rule and its parameters' defaults. A
/// prefix names the files and the kernel, in place of one such as "fill_normal_f32".
std::vector<ExportedFile> export_fill(const FillSpec& fill, Target target,
                                      std::string_view architecture = {},
                                      std::string_view prefix = {});

/// Exports only the sampler, to include in a WGSL, CUDA or HIP kernel of your own. An empty prefix
/// means one such as "variate_normal_f32". Its two functions yield the fill's value at `index`, or
/// with a line size in the tuning, the line of that number:
///  - `PREFIX(seed, stream, index)` has the spec's parameters built in;
///  - `PREFIX_with(seed, stream, index, parameters...)` takes them at run time. It is left out if
///    there are none, and from WGSL if it would need f64.
ExportedFile export_sampler(const FillSpec& fill, Target target, std::string_view architecture = {},
                            std::string_view prefix = {});

}  // namespace variate
