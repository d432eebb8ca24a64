#include "tests/runtime/webgpu/tools.hpp"

#include <cstdlib>
#include <fstream>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/devices.hpp"
#include "variate/runtime/backends/backends.hpp"

namespace variate::test {

void report_missing(const std::string& what, const std::string& cure) {
  CHECK_MESSAGE(!is_ci(), "CI must not skip ", what, ": ", cure);
  fmt::print("skipping {}: {}\n", what, cure);
}

std::optional<Device> webgpu_device() {
  const std::string problem = runtime::list_devices("webgpu").front().problem;
  if (!problem.empty()) {
    report_missing("webgpu", problem);
    return std::nullopt;
  }
  return Device::open("webgpu");
}

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "variate-webgpu-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::write(const std::string& name, const std::string& text) const {
  std::ofstream(path_ / name) << text;
  return path_ / name;
}

}  // namespace variate::test
