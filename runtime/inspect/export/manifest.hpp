#pragma once

#include <functional>
#include <map>
#include <optional>

#include "variate/ir/core/program.hpp"
#include "variate/runtime/compile/toolchain/package.hpp"
#include "variate/runtime/inspect/export/json.hpp"
#include "variate/runtime/inspect/recording.hpp"

namespace variate::runtime {

inline constexpr u64 export_version = 1;

/// The range of a number that the caller gives. An integer's bounds are exact.
struct NumberRange {
  /// Completes "must be ...".
  std::string text;
  long double low = 0;
  long double high = 0;
  bool excludes_low = false;
  bool is_whole = false;
};

/// How a scalar argument is derived from a number that the caller gives. The arguments that are
/// derived from one number are adjacent.
struct Derivation {
  std::string from;
  std::string form;
  NumberRange range;
};

/// Where a parameter's argument comes from. With neither member, the caller gives it as it is.
struct Supply {
  std::optional<Derivation> derivation = {};
  /// Whether the argument must keep its preset value, to agree with the rest of the launch.
  bool is_fixed = false;
};

/// The IR that derives an argument of the dtype `to` from a number of the dtype `from`.
using Converter = std::function<const ir::Program&(DType from, DType to)>;

/// A kernel to export, and what is known of how it is launched.
struct Exported {
  Kernel kernel;
  /// One launch, whose arguments are the defaults.
  std::optional<RecordedLaunch> preset = {};
  /// For a fill that takes ceil((first % tile + size) / tile) workgroups. Otherwise 0.
  u64 tile = 0;
  /// The last stream and index before a fill's engine repeats. The index applies only with a
  /// `tile`.
  u64 last_stream = ~u64{0};
  u64 last_index = ~u64{0};
  /// One for each parameter. Those that are missing at the end are the default.
  std::vector<Supply> supplies = {};
  /// For a fill: every form that a Derivation can name.
  std::map<std::string, Converter> converters = {};
  /// The name of the files, if it is not the kernel's.
  std::string name = {};

  const ir::Program& program() const { return kernel.program(); }
  /// The files' name without an extension.
  std::string stem() const;
  /// A distinct name for each parameter, which is valid in both C and JavaScript.
  std::vector<std::string> identifiers() const;
  /// The name of what the caller gives for each parameter. Derived parameters may share one.
  std::vector<std::string> given_names() const;
  Supply supply(std::size_t parameter) const;
  /// Whether a launch sets that parameter from the number of workgroups.
  bool is_grid_parameter(std::size_t parameter) const;
};

/// The export's JSON file.
std::string manifest_text(const Exported& exported, const Package& package);

/// Who reads a kernel's WGSL: an exported JavaScript module, or the explorer's page.
enum class WebUse : u8 { module, page };

/// What `loadKernel` of web/launch.js takes: the manifest, WGSL for GPUs, and WGSL for any device.
Json web_kernel(const Exported& exported, WebUse use);
/// That as text, for a module.
std::string web_kernel_text(const Exported& exported);

}  // namespace variate::runtime
