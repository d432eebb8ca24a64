#pragma once

#include <optional>

#include "variate/runtime/inspect/explore.hpp"
#include "variate/runtime/inspect/recording.hpp"

namespace variate::runtime {

struct PageVariant : KernelVariant {
  /// What the page runs. The first argument of the last launch is the output.
  std::vector<RecordedLaunch> launches = {};
  /// If it is not empty, it is shown in place of the targets that are long and slow to generate.
  std::string reason_for_brevity = {};
};

/// The values that a fill produced on the CPU.
struct Samples {
  DType dtype = DType::f32;
  std::string bytes;
};

struct Page {
  std::string title;
  std::string summary = {};
  std::vector<std::pair<std::string, std::string>> facts = {};
  std::vector<PageVariant> variants = {};
  std::optional<Samples> samples = {};
};

std::string html_of(const Page& page);

}  // namespace variate::runtime
