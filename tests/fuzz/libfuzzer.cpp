// libFuzzer's entry points. VARIATE_FUZZ names the parser, and the first argument is a folder for
// its corpus.

#include <cstdint>
#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>

#include "tests/fuzz/harness.hpp"
#include "variate/ir/support/suggest.hpp"

namespace {

using variate::fuzz::Harness;

const Harness& chosen_harness() {
  std::vector<std::string_view> names;
  for (const Harness* harness : variate::fuzz::harnesses()) {
    names.push_back(harness->name);
  }
  const char* name = std::getenv("VARIATE_FUZZ");
  return *variate::fuzz::harnesses()[variate::find_name("parser", name ? name : "", names)];
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  if (*argc > 1 && std::filesystem::is_directory((*argv)[1])) {
    int number = 0;
    for (const std::string& sample : chosen_harness().samples()) {
      variate::fuzz::write_file(fmt::format("{}/sample-{}", (*argv)[1], number++), sample);
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Harness& harness = chosen_harness();
  harness.accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
