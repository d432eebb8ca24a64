#pragma once

#include <string>
#include <utility>
#include <vector>

#include "variate/runtime/core/kernel.hpp"

namespace variate {

/// One version of a kernel, among several that a page lets its reader switch between.
struct KernelVariant {
  /// Names and values, such as {{"Unroll", "2"}}. Each name becomes a control on the page.
  std::vector<std::pair<std::string, std::string>> settings;
  Kernel kernel;
};

/// One HTML page that needs no network, and shows any two targets of a kernel side by side. A
/// target whose compiler is missing, or which cannot express the kernel, shows the reason instead.
///
/// The page quotes the C++ statements that the kernel came from, where their files can be read.
std::string explore(const Kernel& kernel);

/// The same for several variants, starting at the first. All must have the same names of settings.
std::string explore(const std::vector<KernelVariant>& variants);

}  // namespace variate
