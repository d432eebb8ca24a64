#include <set>

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/tools/program.hpp"

namespace variate {
namespace {

namespace fs = std::filesystem;

TEST_CASE("every example passes its own checks, and says the same on every device") {
  std::set<std::string> devices;
  for (const Device& device : test::compiled_devices()) {
    devices.insert(device.info().name);
  }
  const fs::path programs = fs::path(VARIATE_PROGRAM).parent_path() / "examples";
  test::Sandbox sandbox;
  int count = 0;
  for (const auto& entry : fs::directory_iterator(VARIATE_SOURCE_DIR "/docs/examples")) {
    const fs::path& source = entry.path();
    if (source.extension() != ".cpp") {
      continue;
    }
    ++count;
    std::set<std::string> outputs;
    for (const std::string& device : devices) {
      const test::Result result = sandbox.run({programs / source.stem(), device});
      CHECK_MESSAGE(result.status == 0, source.stem(), " on ", device, ": ", result.err);
      outputs.insert(result.out);
    }
    CHECK(outputs.size() == 1);
    CHECK_FALSE(outputs.contains(""));
  }
  CHECK(count > 0);
}

}  // namespace
}  // namespace variate
