// The answers are those of NumPy 2.5. tests/python/test_pcg64.py asks NumPy itself.

#include <doctest/doctest.h>

#include "tests/distributions/engines/oracle.hpp"
#include "tests/support/devices.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

TEST_CASE("bits equals the raw words of NumPy's PCG64") {
  CHECK(test::engine_words("pcg64", {42}, 0, 3) ==
        std::vector<u64>{0xc621fbcd16d92688, 0x705a5661a791ffc1, 0xdbcd12c26eda1624});
  CHECK(test::engine_words("pcg64", {0xfedcba9876543210}, 0xffffffff, 3) ==
        std::vector<u64>{0x22d0d4e6e240b2d4, 0x12a45149bff1a89b, 0xde17800245956091});
  CHECK(test::engine_words("pcg64", {7, ~u64{0}}, ~u64{0} - 8, 3) ==
        std::vector<u64>{0xcebaad715f01d6b8, 0xa8e9ce47f4bab182, 0x5e9bba084f9fac5e});
}

TEST_CASE("uniform on pcg64 equals NumPy's random on every device, from the middle of a word") {
  for (const Device& device : test::compiled_devices()) {
    const Buffer<float> out = device.empty<float>(3);
    fill(out, Uniform{}, Key{42}, {.first = 1, .engine = "pcg64"});
    CHECK_MESSAGE((out.read() == std::vector{0x1.8c43f6p-1F, 0x1.4f23fep-1F, 0x1.c16958p-2F}),
                  test::label(device));
  }
}

TEST_CASE("rows of pcg64 may start and end in the middle of a word") {
  const Device device = test::reference();
  const Buffer<u32> flat = device.empty<u32>(u64{3} * 101);
  fill(flat, Bits{}, Key{1}, {.engine = "pcg64"});
  const std::vector<u32> expected = flat.read();
  for (const int line_size : {1, 3, 4}) {
    const Buffer<u32> padded = device.empty<u32>(u64{3} * 128);
    fill(AnyTensor(padded, {3, 101}, {128, 1}), Bits{}, Key{1},
         {.engine = "pcg64", .tuning = {.line_size = line_size}});
    std::vector<u32> rows;
    for (u64 row = 0; row < 3; ++row) {
      std::ranges::copy(padded.slice(128 * row, 101).read(), std::back_inserter(rows));
    }
    CHECK_MESSAGE(rows == expected, "in lines of ", line_size);
  }
}

}  // namespace
}  // namespace variate
