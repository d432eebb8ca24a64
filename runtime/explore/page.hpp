#pragma once

#include <optional>

#include "variate/runtime/explore.hpp"
#include "variate/runtime/export/manifest.hpp"

namespace variate::runtime {

struct PageVariant : KernelVariant {
  /// With a preset whose first parameter is the output, the page can run it.
  std::optional<Exported> exported = {};
};

/// What a fill gave on the CPU.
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
