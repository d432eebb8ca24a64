#pragma once

#include <optional>

#include "variate/ir/core/program.hpp"
#include "variate/runtime/compile/toolchain/package.hpp"
#include "variate/runtime/inspect/export/json.hpp"
#include "variate/runtime/inspect/recording.hpp"

namespace variate::runtime {

inline constexpr u64 export_version = 1;

/// What a number that the caller gives may be. The bounds of a whole one are exact.
struct NumberRange {
  /// Completes "must be ...".
  std::string text;
  long double low = 0;
  long double high = 0;
  bool excludes_low = false;
  bool is_whole = false;
};

/// How a scalar is made from a number that the caller gives. All that are made from one number
/// follow each other.
struct Derivation {
  std::string from;
  std::string form;
  NumberRange range;
};

/// Where a parameter's argument comes from. With neither member, the caller gives it as it is.
struct Supply {
  std::optional<Derivation> derivation = {};
  /// It agrees with the rest of the launch only as it is preset.
  bool is_fixed = false;
};

/// A kernel to export, and what is known of how it is launched.
struct Exported {
  Kernel kernel;
  /// One launch, whose arguments are the defaults.
  std::optional<RecordedLaunch> preset = {};
  /// For a fill that takes ceil((first % tile + size) / tile) workgroups. Otherwise 0.
  u64 tile = 0;
  /// For a fill: beyond these its engine repeats words. The index is for one with a `tile`.
  u64 last_stream = ~u64{0};
  u64 last_index = ~u64{0};
  /// For each parameter, as far as it goes.
  std::vector<Supply> supplies = {};
  /// For its files, in place of the kernel's.
  std::string name = {};

  const ir::Program& program() const { return kernel.program(); }
  /// What its files are called, up to their dots.
  std::string stem() const;
  /// For each parameter a name of its own, which C and JavaScript both take.
  std::vector<std::string> identifiers() const;
  /// For each parameter such a name for what the caller gives, which derived ones may share.
  std::vector<std::string> given_names() const;
  Supply supply(std::size_t parameter) const;
  /// Which of the parameters are set from the number of workgroups.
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
