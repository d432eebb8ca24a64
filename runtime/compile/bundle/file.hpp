#pragma once

#include <string>
#include <string_view>

#include "variate/runtime/compile/bundle/bundled_kernel.hpp"

namespace variate::runtime {

/// The contents of a bundle's file.
std::string serialize_bundle(const BundledKernels& kernels);

/// Both throw an InputError that says what is wrong with a damaged or a newer bundle.
BundledKernels parse_bundle(std::string_view bytes, const std::string& subject = "the bundle");
BundledKernels read_bundle(const std::string& path);

}  // namespace variate::runtime
