#pragma once

#include <string>

#include "variate/runtime/compile/cpu/architecture.hpp"
#include "variate/runtime/compile/toolchain/toolchain.hpp"

namespace variate::runtime::cpu {

/// The targets `llvm` and `asm`, and object files. Any architecture can be emitted on any host.
const Toolchain& toolchain();

/// The architecture whose code this machine should run. `asked` is as in DeviceOptions. Throws if
/// the machine cannot run that code, or there is none.
CpuArchitecture architecture_for(const std::string& asked);

/// The object file that a device loads. It comes from the bundles if any are in use.
Binary code_for(const ir::Program& program, const CpuArchitecture& architecture);

/// Where `code_for` gets its code, for a device's description: "LLVM 19.1.7".
std::string code_origin();

}  // namespace variate::runtime::cpu
