#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "variate/runtime/compile/bundle/bundled_kernel.hpp"

/// The bundles that `use_bundle` and VARIATE_BUNDLE name are the first tier of the cache. Unlike
/// the others, it is keyed by the IR and not by source. A miss is an error, so no compiler is ever
/// loaded.
namespace variate::runtime {

/// Puts kernels in use for the rest of the process.
void use_bundled_kernels(const BundledKernels& added);

bool is_bundle_in_use();

/// The first of the `runnable` architectures that the bundles hold, or nothing if no bundle is in
/// use. If they hold none of them, it throws an Error, in which `device` names the hardware.
std::optional<std::string> bundled_architecture(std::span<const std::string> runnable,
                                                std::string_view device);

/// The kernel with the same code, or else with the same label, or nothing if no bundle is in use.
/// Throws an Error if the bundles lack it.
std::optional<MachineCode> find_in_bundles(const ir::Program& program,
                                           const std::string& architecture);

/// The rest of a bundled label that begins with `start`, if there is one.
std::optional<std::string> complete_label(std::string_view start, std::string_view architecture);

}  // namespace variate::runtime
