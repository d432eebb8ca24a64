#pragma once

#include <string>
#include <vector>

#include "tests/tools/program.hpp"
#include "variate/runtime/inspect/export.hpp"

/// Other people's programs, which tests use as Variate's users would. Each `has_` function says by
/// name what is skipped, or fails in CI.
namespace variate::test {

/// A file of the repository.
std::string source_path(const std::string& name);

bool has_program(Sandbox& box, const std::string& name);
bool has_npm_package(const std::string& name);
/// Whether there is a compiler for that target. CI need not have NVIDIA's.
bool has_compiler(Target target);

/// Runs a program from PATH, away from Vulkan's validation layer.
Result run_outside(Sandbox& box, const Words& words);

void write_files(const Sandbox& box, const std::vector<ExportedFile>& files);

/// All that could break out of a page, a string, a comment or a folder.
inline const std::string awkward_name = "../</script><img src=x>\"'`${x}*/\\\n<!-- größe";

/// It stores 3 * i + its scalar. The kernel, that scalar and a value have the awkward name.
Kernel awkward_kernel();

}  // namespace variate::test
