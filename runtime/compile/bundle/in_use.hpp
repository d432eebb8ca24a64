#pragma once

#include <memory>
#include <optional>
#include <string>

#include "variate/runtime/compile/bundle/bundled_kernel.hpp"

/// What is asked of the bundles that `use_bundle` and VARIATE_BUNDLE have named.
namespace variate::runtime {

bool is_bundle_in_use();

bool bundles_have(std::string_view architecture);

/// Throws an Error that says which architectures there are. `device` is the one that is wanted.
[[noreturn]] void refuse_architecture(std::string_view device);

/// The kernel with the same code, or else with the same label. Throws an Error that says why if
/// there is none.
std::shared_ptr<const BundledKernel> find_in_bundles(const ir::Program& program,
                                                     const std::string& architecture);

/// The rest of a label that starts so, if any does.
std::optional<std::string> complete_label(std::string_view start, std::string_view architecture);

}  // namespace variate::runtime
