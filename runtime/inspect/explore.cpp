#include "variate/runtime/inspect/explore.hpp"

#include "variate/ir/core/program.hpp"
#include "variate/runtime/inspect/explore/page.hpp"

namespace variate {

std::string explore(const Kernel& kernel) {
  return explore(std::vector<KernelVariant>{{{}, kernel}});
}

std::string explore(const std::vector<KernelVariant>& variants) {
  if (variants.empty()) {
    throw InputError("there is no kernel to explore; give one variant or more");
  }
  runtime::Page page{.title = variants.front().kernel.program().name()};
  for (const KernelVariant& variant : variants) {
    page.variants.push_back({variant});
  }
  return runtime::html_of(page);
}

}  // namespace variate
