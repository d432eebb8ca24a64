#pragma once

#include <string>
#include <string_view>

#include "variate/runtime/compile/cache/cache.hpp"
#include "variate/runtime/compile/cpu/architecture.hpp"

namespace variate::runtime {

/// "LLVM 19.1.7". Throws an Error that says what to install if there is no LLVM.
std::string llvm_version();

/// Compiles LLVM IR text to an object file, through the cache. `name` is for the log.
Binary compile_to_object(std::string_view name, std::string_view source,
                         const CpuArchitecture& architecture);

/// The same code as assembly text.
Binary compile_to_assembly(std::string_view name, std::string_view source,
                           const CpuArchitecture& architecture);

}  // namespace variate::runtime
