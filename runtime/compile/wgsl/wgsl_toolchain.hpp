#pragma once

#include <string_view>

#include "variate/codegen/wgsl/wgsl.hpp"
#include "variate/runtime/compile/toolchain/toolchain.hpp"

namespace variate::runtime::wgsl {

/// The target `wgsl`. Only a device can compile it.
const Toolchain& toolchain();

/// The operations that emitted WGSL emulates: few for "", which means a GPU, and all for
/// "portable".
codegen::Inexact inexact_for(std::string_view architecture);

/// A package with the module's arguments and bindings laid out, and no files.
Package layout_of(const codegen::WgslModule& shader);

}  // namespace variate::runtime::wgsl
