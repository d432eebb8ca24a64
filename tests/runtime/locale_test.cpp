#include <clocale>
#include <cstdlib>
#include <locale>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/runtime/awkward_kernels.hpp"
#include "tests/runtime/webgpu/tools.hpp"
#include "tests/support/alone.hpp"
#include "tests/support/devices.hpp"
#include "variate/ir/core/program.hpp"
#include "variate/runtime/compile/cache/cache.hpp"
#include "variate/runtime/compile/cuda/nvrtc_copies.hpp"
#include "variate/runtime/compile/emit.hpp"

namespace variate::test {
namespace {

class DecimalComma : public std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

/// For C and for C++. Few machines have such a locale installed, so it is made here.
void use_decimal_comma() {
  const ScratchFolder folder;
  const std::string characters = folder.write(
      "characters", "<escape_char> /\nCHARMAP\n<U002C> /x2c\n<U002E> /x2e\nEND CHARMAP\n");
  const std::string numbers = folder.write(
      "numbers",
      "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
  // It complains of the categories that are missing.
  std::ignore = std::system(fmt::format("localedef -c -f '{}' -i '{}' '{}/comma' 2>/dev/null",
                                        characters, numbers, folder.path())
                                .c_str());
  setenv("LOCPATH", folder.path().c_str(), 1);
  REQUIRE(std::setlocale(LC_NUMERIC, "comma") != nullptr);
  REQUIRE(std::strtod("0,5", nullptr) == 0.5);
  std::locale::global({std::locale::classic(), new DecimalComma});
}

std::vector<std::string> sources() {
  std::vector<Target> targets = {Target::ir,   Target::cuda,  Target::hip,
                                 Target::wgsl, Target::spirv, Target::llvm};
  try {
    runtime::nvrtc::copy_for("sm_90");
    targets.push_back(Target::ptx);
  } catch (const Error& error) {
    MESSAGE("skipping PTX: ", std::string(error.what()));
  }
  const Kernel literals = awkward_names_and_literals()[1].kernel;
  std::vector<std::string> all;
  all.reserve(targets.size());
  for (const Target target : targets) {
    all.push_back(emit(literals, target));
  }
  return all;
}

TEST_CASE("awkward names and literals are right on every device, under a decimal comma") {
  if (!is_alone({{"VARIATE_CACHE_DIR", "/nonexistent"}, {"VARIATE_CACHE_MAX_MB", "0"}})) {
    return;
  }
  const std::vector<std::string> usual = sources();
  runtime::clear_cache();
  use_decimal_comma();
  CHECK((sources() == usual));
  for (const Device& device : compiled_devices()) {
    for (const Experiment& experiment : awkward_names_and_literals()) {
      CHECK_MESSAGE(gives_interpreters_results(experiment, device), label(device), " ",
                    experiment.kernel.program().name());
    }
  }
}

}  // namespace
}  // namespace variate::test
