// Lines of every size and element size, read from buffers and tables and written back.

#include <doctest/doctest.h>

#include "tests/runtime/conformance/dice.hpp"
#include "tests/runtime/conformance/experiment.hpp"
#include "tests/support/devices.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::test {
namespace {

constexpr u64 invocations = 128;
constexpr u64 table_rows = 37;

/// So that a wrong order in a load cannot be undone by the same in a store.
AnyValue rotated(AnyValue line) {
  const int width = line.type().width;
  std::vector<AnyValue> elements(width);
  for (int k = 0; k < width; ++k) {
    elements[k] = ir::extract(line, (k + 1) % width, {});
  }
  return ir::make_line(elements, {});
}

Experiment moving_lines(DType dtype, int width) {
  Dice dice(width);
  const Bits table = dice.bits(dtype, table_rows * width);
  const u64 stretch = invocations * width + 1;
  const Kernel kernel({.name = "lines", .workgroup_size = 64}, [&] {
    const AnyArray in = AnyArray::buffer("in", dtype, Access::read);
    const AnyArray out = AnyArray::buffer("out", dtype, Access::write);
    const Value<u64> adjacent = global_index() * width;
    const Value<u64> scattered = global_index() * 29 % invocations * width;
    const Value<u32> row = cast<u32>(global_index()) * 11 % (table_rows + 3);
    out.store(adjacent, ir::lookup("table", {dtype, width}, table, row.any(), {}));
    out.store(scattered + stretch, rotated(in.load(adjacent + 1, width)));
    if_(global_index() < invocations - 19,
        [&] { out.store(adjacent + 2 * stretch, rotated(in.load(scattered, width))); });
  });
  return {kernel, invocations, {dice.bits(dtype, stretch), dice.bits(dtype, 3 * stretch)}};
}

void check_lines(DType dtype, int width) {
  const Experiment experiment = moving_lines(dtype, width);
  const std::vector<Bits> expected = experiment.run(reference());
  for (const Device& device : conforming_devices()) {
    const bool same = experiment.run(device) == expected;
    CHECK_MESSAGE(same, name_of(Type{dtype, width}), " on ", label(device));
  }
}

/// The first workgroup keeps to the likely rows, and the others stray ever more often.
Experiment reading_table(DType dtype, int width, u32 rows, TableRows likely) {
  const Bits table = Dice(rows).bits(dtype, u64{rows} * width);
  const Kernel kernel({.name = "table", .workgroup_size = 64}, [&] {
    const AnyArray out = AnyArray::buffer("out", dtype, Access::write);
    const Value<u32> i = cast<u32>(global_index());
    const Value<bool> strays = local_index() * 5 % 64 < workgroup_index();
    const Value<u32> row = select(strays, i * 7 % (rows + 3), likely.first + i % likely.count);
    out.store(global_index() * width,
              ir::lookup("table", {dtype, width}, table, row.any(), {}, likely));
  });
  return {kernel, 4096, {Bits(u64{4096} * width)}};
}

TEST_CASE("a table gives the same rows whichever are likely") {
  for (const Experiment& experiment :
       {reading_table(DType::u32, 1, 1, {0, 1}), reading_table(DType::i32, 2, 32, {0, 32}),
        reading_table(DType::u32, 3, 33, {1, 32}), reading_table(DType::u32, 1, 64, {0, 64}),
        reading_table(DType::u32, 4, 200, {136, 64}), reading_table(DType::u32, 1, 65, {7, 20})}) {
    const std::vector<Bits> expected = experiment.run(reference());
    for (const Device& device : conforming_devices()) {
      const bool same = experiment.run(device) == expected;
      CHECK_MESSAGE(same, label(device));
    }
  }
  CHECK_THROWS_WITH_AS(reading_table(DType::u32, 1, 65, {60, 6}),
                       doctest::Contains("likely ones end at 66"), KernelError);
}

TEST_CASE("common lines conform") {
  check_lines(DType::boolean, 16);
  check_lines(DType::u8, 6);
  check_lines(DType::u16, 8);
  check_lines(DType::u32, 3);
  check_lines(DType::u32, 4);
  check_lines(DType::u64, 2);
}

TEST_SUITE("long" * doctest::skip()) {
  TEST_CASE("all lines conform") {
    for (const DType dtype : {DType::boolean, DType::u8, DType::u16, DType::u32, DType::u64}) {
      for (int width = 1; width <= max_line_size; ++width) {
        check_lines(dtype, width);
      }
    }
  }
}

}  // namespace
}  // namespace variate::test
