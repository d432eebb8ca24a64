#include "variate/codegen/llvm/uniformity.hpp"

#include <algorithm>

#include <doctest/doctest.h>

#include "variate/ir/front/front.hpp"
#include "variate/ir/front/trace.hpp"

namespace variate {
namespace {

using Probe = std::function<void(Value<u64>)>;

/// What the analysis makes of the value that `body` probes, where `n` is an argument.
std::string pattern(const std::function<void(Value<u64> n, const Probe& probe)>& body) {
  const auto program = ir::trace({"probe"}, [&] {
    const auto out = Out<u8>::declare("out");
    body(Value<u64>::declare("n"), [&](Value<u64> value) { out[value] = 0; });
  });
  const ir::Function& kernel = program->kernel;
  const auto store = std::ranges::find(kernel.instructions, ir::Op::store, &ir::Instruction::op);
  const auto found = codegen::llvm::analyse_uniformity(kernel, 8).patterns[store->operands[0]];
  return found.is_varying ? "varying" : "stride " + std::to_string(found.stride);
}

std::string pattern_of(const std::function<Value<u64>(Value<u64> n)>& value) {
  return pattern([&](Value<u64> n, const Probe& probe) { probe(value(n)); });
}

TEST_CASE("sums and constant multiples of the index are affine") {
  CHECK(pattern_of([](auto n) { return n * n + cast<u64>(workgroup_index()); }) == "stride 0");
  CHECK(pattern_of([](auto n) { return (global_index() + n) * 4 - n; }) == "stride 4");
  CHECK(pattern_of([](auto) { return (global_index() << 2) - global_index(); }) == "stride 3");
  CHECK(pattern_of([](auto n) { return global_index() * n; }) == "varying");
}

TEST_CASE("a value that may wrap between lanes is not affine once widened") {
  CHECK(pattern_of([](auto) { return cast<u64>(cast<u32>(global_index()) * 4); }) == "stride 4");
  CHECK(pattern_of([](auto n) { return cast<u64>(local_index() + cast<u32>(n)); }) == "varying");
  CHECK(pattern_of([](auto) { return cast<u64>(cast<u8>(local_index()) * 32); }) == "stride 32");
  CHECK(pattern_of([](auto) { return cast<u64>(cast<i8>(local_index()) * 32); }) == "varying");
}

TEST_CASE("the upper bits of an aligned counter are uniform") {
  CHECK(pattern_of([](auto n) { return (global_index() + n * 8) >> 32; }) == "stride 0");
  CHECK(pattern_of([](auto n) { return (global_index() + n * 4) >> 32; }) == "varying");
}

TEST_CASE("a row of a workgroup is contiguous where whole batches fit into it") {
  CHECK(pattern_of([](auto) { return cast<u64>(local_index() % 16); }) == "stride 1");
  CHECK(pattern_of([](auto) { return cast<u64>(local_index() / 16); }) == "stride 0");
  CHECK(pattern_of([](auto) { return cast<u64>(local_index() % 24); }) == "stride 1");
  CHECK(pattern_of([](auto) { return cast<u64>(local_index() % 12); }) == "varying");
  CHECK(pattern_of([](auto) { return cast<u64>(local_index() / 4); }) == "varying");
  CHECK(pattern_of([](auto) { return cast<u64>((local_index() + 1) % 16); }) == "varying");
}

TEST_CASE("a local is varying if only some lanes write it") {
  const auto after_write_if = [](const std::function<Value<bool>(Value<u64>)>& condition) {
    return pattern([&](Value<u64> n, const Probe& probe) {
      Var<u64> x(global_index());
      if_(condition(n), [&] { x += n; });
      probe(x);
    });
  };
  CHECK(after_write_if([](auto n) { return n > 3; }) == "stride 1");
  CHECK(after_write_if([](auto n) { return n > global_index(); }) == "varying");
}

TEST_CASE("the counter of a divergent loop is uniform unless it is read afterwards") {
  const auto counter = [](bool read_afterwards) {
    return pattern([&](Value<u64>, const Probe& probe) {
      Var<u64> turn(0);
      loop([&] {
        break_if(turn > global_index());
        if (!read_afterwards) {
          probe(turn);
        }
        turn += 1;
      });
      if (read_afterwards) {
        probe(turn);
      }
    });
  };
  CHECK(counter(false) == "stride 0");
  CHECK(counter(true) == "varying");
}

TEST_CASE("a counter is varying if lanes come back to the loop that they left") {
  CHECK(pattern([](Value<u64> n, const Probe& probe) {
          Var<u64> turn(0);
          for_<u64>(0, n, [&](Value<u64> round) {
            loop([&] {
              break_if(turn > global_index() * round);
              probe(turn);
              turn += 1;
            });
          });
        }) == "varying");
}

}  // namespace
}  // namespace variate
