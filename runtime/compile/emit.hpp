#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "variate/ir/core/type.hpp"

namespace variate {

class Kernel;

enum class Target : u8 { ir, cuda, ptx, hip, amdgcn, wgsl, spirv, spirv_assembly, llvm, assembly };

std::string_view name_of(Target target);
std::vector<std::string_view> target_names();
/// Throws an InputError that suggests the nearest name.
Target parse_target(std::string_view name);

/// A kernel's source for a target. No device is needed, though `ptx`, `amdgcn` and `assembly` need
/// their compilers. An empty `architecture` means the host's CPU, or a common GPU.
std::string emit(const Kernel& kernel, Target target, std::string_view architecture = {});

}  // namespace variate
