#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "variate/ir/core/type.hpp"

namespace variate {

class Kernel;

/// The forms in which a kernel can be emitted. `spirv` is binary, and all others are text.
enum class Target : u8 { ir, cuda, ptx, hip, amdgcn, wgsl, spirv, spirv_assembly, llvm, assembly };

/// The target's name on the command line, such as "spirv-asm".
std::string_view name_of(Target target);
/// The names of all targets.
std::vector<std::string_view> target_names();
/// The target with that name. Otherwise it throws an InputError that suggests the nearest name.
Target parse_target(std::string_view name);

/// A kernel's source for a target. No device is needed, though `ptx`, `amdgcn` and `assembly` need
/// their compilers. An empty `architecture` means the host's CPU, or a common GPU.
std::string emit(const Kernel& kernel, Target target, std::string_view architecture = {});

}  // namespace variate
