// Random programs against the interpreter. VARIATE_TEST_SEED sets the first seed, and
// VARIATE_TEST_SECONDS how long the long test goes on.

#include "tests/runtime/conformance/random_program.hpp"

#include <chrono>
#include <cstdio>
#include <set>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/runtime/conformance/shrink.hpp"
#include "tests/runtime/vulkan/vulkan_device.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/setting.hpp"
#include "tests/support/specializing_device.hpp"
#include "variate/codegen/cuda/pack_halves.hpp"
#include "variate/ir/text/print.hpp"
#include "variate/runtime/backends/vulkan/vulkan_backend.hpp"

namespace variate::test {
namespace {

constexpr u64 quick_seeds = 16;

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

std::vector<Device> usual_devices() {
  std::vector<Device> devices = conforming_devices();
  devices.push_back(specializing_reference());
  return devices;
}

/// What went wrong on the first device where something did, or nothing.
std::string fault_of(const Experiment& experiment, Reals reals,
                     const std::vector<Device>& devices) {
  const std::vector<Bits> expected = experiment.run(reference());
  for (const Device& device : devices) {
    if (device.info().has_f64 != (reals == Reals::all)) {
      continue;
    }
    const std::vector<Bits> flushed =
        device.info().flushes_subnormals ? experiment.run(flushing_reference()) : expected;
    std::string fault;
    try {
      const std::vector<Bits> actual = experiment.run(device);
      fault = first_difference(experiment.kernel.program(), actual, expected, flushed);
    } catch (const Error& error) {
      fault = error.what();
    }
    if (!fault.empty()) {
      return fmt::format("{}: {}", label(device), fault);
    }
  }
  return "";
}

/// Shrinking compiles the program again for each of its statements.
enum class Show : u8 { whole, shrunk };

/// Each seed gives two programs: one with f64, and one for the devices that lack it.
void check_seed(u64 seed, Show shown, Repertoire repertoire = Repertoire::full,
                const std::vector<Device>& devices = usual_devices()) {
  CAPTURE(seed);
  for (const Reals reals : {Reals::all, Reals::no_f64}) {
    const Experiment experiment = random_program(seed, reals, repertoire);
    const std::string fault = fault_of(experiment, reals, devices);
    const auto fails = [&](const Experiment& smaller) {
      return !fault_of(smaller, reals, devices).empty();
    };
    std::string report = ir::print(experiment.kernel.program());
    if (!fault.empty() && shown == Show::shrunk) {
      const Experiment small = shrunk(experiment, fails);
      report = fmt::format("once shrunk, {}\n{}", fault_of(small, reals, devices),
                           ir::print(small.kernel.program()));
    }
    CHECK_MESSAGE(fault.empty(), fault, "\n", report);
  }
}

TEST_CASE("random programs conform") {
  const u64 first = setting("VARIATE_TEST_SEED", 0);
  for (u64 seed = first; seed < first + quick_seeds; ++seed) {
    check_seed(seed, Show::whole);
  }
}

TEST_CASE("random programs conform in which a workgroup shares the lowest bit of a value") {
  for (const u64 seed : {100244, 100523, 1100054}) {
    check_seed(seed, Show::whole, Repertoire::core);
  }
}

TEST_CASE("random programs conform on a Vulkan device without narrow types") {
  if (!vulkan_device()) {
    return;
  }
  const Device poor(runtime::make_vulkan(
      0, {.lacking = {"Int8", "Int16", "StorageBuffer8BitAccess", "StorageBuffer16BitAccess"}}));
  // These have shared lines and 64-bit atomics, which are legalised differently there.
  for (const u64 seed : {2086, 10001, 20006, 30001, 40001, 50001, 60001, 70002}) {
    check_seed(seed, Show::whole, Repertoire::full, {poor});
  }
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

/// Adds the names of the rarer things that a specialised program has.
void note_features(const ir::Program& program, std::set<std::string>& found) {
  for (const ir::Instruction& each : program.kernel.instructions) {
    if (ir::info(each.op).kind == ir::OpKind::atomic) {
      found.insert(fmt::format("{} {}", ir::info(each.op).name, name_of(each.type.scalar)));
    } else if (each.op == ir::Op::load_shared && each.type.is_line()) {
      found.insert("shared line");
    } else if (each.is_aligned) {
      found.insert("aligned line");
    }
    found.insert({std::string(name_of(each.type.scalar)), each.name});
  }
  const auto note_names = [&](const auto& items) {
    for (const auto& item : items) {
      found.insert(item.name);
    }
  };
  note_names(program.parameters);
  note_names(program.shared);
  note_names(codegen::cuda::pack_halves(program).functions);
}

TEST_CASE("random programs also reach the features that have no opcode") {
  std::set<std::string> found;
  const Device device =
      specializing_reference([&](const ir::Program& program) { note_features(program, found); });
  for (u64 seed = 0; seed < 200; ++seed) {
    device.prepare(random_program(seed).kernel);
  }
  for (const char* feature :
       {"atomic i64", "atomic u64", "atomic f32", "atomic f64", "atomic_shared i64",
        "atomic_shared f32", "shared line", "aligned line", "e4m3", "e5m2", "is_done", "several",
        "multiplier", "table", "add_f16_pairs", "mul_bf16_pairs", "round_f16_pair"}) {
    CHECK_MESSAGE(found.contains(feature), std::string(feature));
  }
}

TEST_CASE("a program that fails shrinks, and still fails") {
  const auto size = [](const Experiment& each) {
    return each.kernel.program().kernel.instructions.size();
  };
  for (u64 seed = 0; seed < 2; ++seed) {
    const Experiment whole = random_program(seed, Reals::all, Repertoire::core);
    const auto writes_checksums = [](const Experiment& each) {
      return each.run(reference()).front() != each.arguments.front();
    };
    const Experiment small = shrunk(whole, writes_checksums);
    CHECK(writes_checksums(small));
    CHECK(size(small) < size(whole) / 4);
  }
}

TEST_SUITE("long" * doctest::skip()) {
  TEST_CASE("many random programs conform") {
    using Clock = std::chrono::steady_clock;
    const auto end = Clock::now() + std::chrono::seconds(setting("VARIATE_TEST_SECONDS", 600));
    const u64 first = setting("VARIATE_TEST_SEED", quick_seeds);
    for (const Device& device : conforming_devices()) {
      fmt::print("on {}\n", label(device));
    }
    u64 seed = first;
    do {
      check_seed(seed++, Show::shrunk);
      std::fflush(stdout);
    } while (Clock::now() < end);
    fmt::print("{} programs, from the seeds {} to {}\n", 2 * (seed - first), first, seed - 1);
  }
}

}  // namespace
}  // namespace variate::test
