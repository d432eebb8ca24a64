#include "tests/tools/outside.hpp"

#include <cstdlib>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/devices.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::test {
namespace {

bool is_present(bool is_found, const std::string& what, bool is_needed_in_ci = true) {
  if (!is_found) {
    CHECK_MESSAGE(!(is_ci() && is_needed_in_ci), "CI must not skip ", what);
    fmt::print("skipping {}\n", what);
  }
  return is_found;
}

}  // namespace

std::string source_path(const std::string& name) {
  return VARIATE_SOURCE_DIR "/" + name;
}

bool has_program(Sandbox& box, const std::string& name) {
  const bool is_found = run_outside(box, {"sh", "-c", "command -v " + name}).status == 0;
  return is_present(is_found, name + ": it is not on PATH", name != "nvcc");
}

bool has_npm_package(const std::string& name) {
  const char* folder = std::getenv("VARIATE_TEST_TINT");
  return is_present(
      folder != nullptr && std::filesystem::exists(fmt::format("{}/node_modules/{}", folder, name)),
      name + ": install it from npm, and name its folder in VARIATE_TEST_TINT");
}

bool has_compiler(Target target) {
  try {
    emit(Kernel("probe", [](Out<u32> out) { out[0] = 1; }), target);
    return true;
  } catch (const Error& error) {
    return is_present(false, error.what(), target != Target::ptx);
  }
}

Result run_outside(Sandbox& box, const Words& words) {
  Words all = {"/usr/bin/env", "-u", "VK_INSTANCE_LAYERS"};
  // Dawn needs a newer driver than Debian's.
  if (const char* driver = std::getenv("VARIATE_TEST_DAWN_DRIVER")) {
    all.push_back(fmt::format("VK_ICD_FILENAMES={}", driver));
  }
  all.insert(all.end(), words.begin(), words.end());
  return box.run(all);
}

void write_files(const Sandbox& box, const std::vector<ExportedFile>& files) {
  for (const ExportedFile& file : files) {
    box.write(file.name, file.bytes);
  }
}

Kernel awkward_kernel() {
  const KernelHeader header{.name = awkward_name,
                            .parameters = {"out", awkward_name},
                            .workgroup_size = {8, 2},
                            .notes = {awkward_name}};
  return {header, [](Out<float> out, Value<float> shift) {
            const Value<u64> i =
                (global_index(Axis::y) * 16 + global_index(Axis::x)).named(awkward_name);
            if_(i < out.size(), [&] { out[i] = fma(cast<float>(i), 3, shift); });
          }};
}

}  // namespace variate::test
