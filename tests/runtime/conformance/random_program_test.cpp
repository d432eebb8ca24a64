// Random programs against the interpreter. VARIATE_TEST_SEED sets the first seed.

#include "tests/runtime/conformance/random_program.hpp"

#include <cstdlib>
#include <set>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/devices.hpp"
#include "variate/ir/print.hpp"

namespace variate::test {
namespace {

constexpr u64 quick_seeds = 16;
constexpr u64 long_seeds = 2000;

/// A device that flushes subnormals is held to the elements on which that has no bearing.
std::string first_difference(const ir::Program& program, const std::vector<Bits>& actual,
                             const std::vector<Bits>& expected, const std::vector<Bits>& flushed) {
  for (std::size_t parameter = 0; parameter < expected.size(); ++parameter) {
    const DType dtype = program.parameters[parameter].dtype;
    for (std::size_t k = 0; k < expected[parameter].size(); ++k) {
      if (same_value(dtype, flushed[parameter][k], expected[parameter][k]) &&
          !same_value(dtype, actual[parameter][k], expected[parameter][k])) {
        return fmt::format("element {} of parameter {} is {}, not {}", k, parameter,
                           show(dtype, actual[parameter][k]), show(dtype, expected[parameter][k]));
      }
    }
  }
  return "";
}

void check_seed(u64 seed, Reals reals) {
  CAPTURE(seed);
  const Experiment experiment = random_program(seed, reals);
  const ir::Program& program = experiment.kernel.program();
  INFO(ir::print(program));
  const std::vector<Bits> expected = experiment.run(reference());
  for (const Device& device : conforming_devices()) {
    if (device.info().has_f64 != (reals == Reals::all)) {
      continue;
    }
    INFO(label(device));
    const std::vector<Bits> flushed =
        device.info().flushes_subnormals ? experiment.run(flushing_reference()) : expected;
    const std::string difference =
        first_difference(program, experiment.run(device), expected, flushed);
    REQUIRE_MESSAGE(difference.empty(), difference);
  }
}

void check_seeds(u64 default_first, u64 count) {
  const char* chosen = std::getenv("VARIATE_TEST_SEED");
  const u64 first = chosen != nullptr ? std::stoull(chosen) : default_first;
  for (u64 seed = first; seed < first + count; ++seed) {
    check_seed(seed, Reals::all);
    check_seed(seed, Reals::no_f64);
  }
}

TEST_CASE("random programs conform") {
  check_seeds(0, quick_seeds);
}

TEST_CASE("random programs use every operation, and depend on the seed alone") {
  std::set<ir::Op> used;
  for (u64 seed = 0; seed < 100; ++seed) {
    const Kernel kernel = random_program(seed).kernel;
    std::vector<ir::Function> functions = kernel.program().functions;
    functions.push_back(kernel.program().kernel);
    for (const ir::Function& function : functions) {
      for (const ir::Instruction& instruction : function.instructions) {
        used.insert(instruction.op);
      }
    }
  }
  for (const ir::OpInfo& op : ir::op_table()) {
    CHECK_MESSAGE(used.contains(op.op), std::string(op.name));
  }
  const auto text = [] { return ir::print(random_program(7).kernel.program()); };
  CHECK(text() == text());
}

TEST_SUITE("long" * doctest::skip()) {
  TEST_CASE("many random programs conform") {
    check_seeds(quick_seeds, long_seeds);
  }
}

}  // namespace
}  // namespace variate::test
