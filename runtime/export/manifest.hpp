#pragma once

#include <optional>

#include "variate/ir/program.hpp"
#include "variate/runtime/json.hpp"
#include "variate/runtime/recording.hpp"

namespace variate::runtime {

inline constexpr u64 export_version = 1;

/// How a scalar is made from a number that the caller gives.
struct Derivation {
  std::string from;
  std::string form;
  /// What that number may be.
  Json range;
};

/// A kernel to export, and what is known of how it is launched.
struct Exported {
  Kernel kernel;
  /// One launch, whose arguments are the defaults.
  std::optional<RecordedLaunch> preset = {};
  /// For a fill that takes ceil((first % tile + size) / tile) workgroups. Otherwise 0.
  u64 tile = 0;
  /// For each parameter, as far as it goes.
  std::vector<std::optional<Derivation>> derivations = {};

  const ir::Program& program() const { return kernel.program(); }
  /// What its files are called, up to their dots.
  std::string stem() const;
  /// For each parameter a name of its own, which C and JavaScript both take.
  std::vector<std::string> identifiers() const;
  /// Which of the parameters are set from the number of workgroups.
  bool is_grid_parameter(std::size_t parameter) const;
};

/// Some bytes of what a launch passes.
struct ArgumentField {
  /// "value", "address", "size", "offset", "workgroups", "first_workgroup" or "zero".
  std::string holds;
  std::optional<std::size_t> parameter;
  u64 offset = 0;
  u64 bytes = 0;
};

/// What differs among targets.
struct TargetLayout {
  std::string target;
  std::string architecture = {};
  std::string entry_point;
  std::vector<std::string> files = {};
  std::vector<std::string> compiler_flags = {};
  /// How the fields reach the kernel, as in "uniform_buffer".
  std::string passed_as;
  std::vector<ArgumentField> fields = {};
  std::vector<Json> bindings = {};
};

Json manifest(const Exported& exported, const TargetLayout& layout);

}  // namespace variate::runtime
