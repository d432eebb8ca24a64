#include "variate/ir/math/basic.hpp"

#include <cmath>
#include <limits>
#include <random>

#include <doctest/doctest.h>

#include "tests/support/accuracy.hpp"
#include "tests/support/devices.hpp"

namespace variate::test {
namespace {

template <class Result, class Input, class Function>
void check_everywhere(const Function& function, const std::vector<Input>& inputs,
                      const std::vector<Result>& expected) {
  std::vector<Device> devices = other_devices();
  devices.push_back(reference());
  for (const Device& device : devices) {
    if (!std::same_as<Input, double> || device.info().has_f64) {
      INFO(device.info().name);
      CHECK(map_on<Result>(device, function, inputs) == expected);
    }
  }
}

TEST_CASE("clamp bounds integers and floats, and keeps a NaN") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  check_everywhere<i32, i32>([](Value<i32> x) { return clamp(x, -2, 5); }, {-9, -2, 3, 6},
                             {-2, -2, 3, 5});
  const auto marking_nan = [](Value<float> x) {
    const Value<float> result = clamp(x, -1, 0.5);
    return select(is_nan(result), 9, result);
  };
  check_everywhere<float, float>(marking_nan, {-infinity, 0.25, 3, std::nanf("")},
                                 {-1, 0.25, 0.5, 9});
}

TEST_CASE_TEMPLATE("is_nan knows every NaN from infinity", Real, f16, bf16, float, double) {
  const u64 sign = u64{1} << (8 * sizeof(Real) - 1);
  const u64 infinity = std::same_as<Real, f16>     ? 0x7c00
                       : std::same_as<Real, bf16>  ? 0x7f80
                       : std::same_as<Real, float> ? 0x7f80'0000
                                                   : 0x7ff0'0000'0000'0000;
  std::vector<Real> inputs;
  std::vector<u32> expected;
  for (const u64 bits : {u64{0}, u64{1}, infinity - 1, infinity, infinity + 1, sign - 1}) {
    inputs.insert(inputs.end(), {ir::from_bits<Real>(bits), ir::from_bits<Real>(bits | sign)});
    expected.insert(expected.end(), 2, bits > infinity ? 1 : 0);
  }
  check_everywhere([](Value<Real> x) { return cast<u32>(is_nan(x)); }, inputs, expected);
}

TEST_CASE_TEMPLATE("reverse_bits mirrors an integer", Integer, i8, u16, i32, u64) {
  constexpr int width = 8 * sizeof(Integer);
  std::mt19937_64 random(1);
  std::vector<Integer> inputs(100);
  std::vector<Integer> expected(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const u64 bits = random();
    u64 mirrored = 0;
    for (int k = 0; k < width; ++k) {
      mirrored = mirrored << 1 | (bits >> k & 1);
    }
    inputs[i] = static_cast<Integer>(bits);
    expected[i] = static_cast<Integer>(mirrored);
  }
  check_everywhere([](Value<Integer> x) { return reverse_bits(x); }, inputs, expected);
}

TEST_CASE("clamp, is_nan and reverse_bits take lines and Vars") {
  const Kernel kernel("lines", [](In<u8> bytes, In<float> reals, Out<u8> out) {
    const Var<Line<u8>> line(bytes.load_line(0, 2));
    const Var<u8> high(100);
    out.store_line(0, clamp(line, 2, high));
    out.store_line(2, clamp(high, 0, line));
    out.store_line(4, reverse_bits(line));
    out.store_line(6, cast<u8>(is_nan(reals.load_line(0, 2))));
    out[8] = reverse_bits(high);
  });
  const Device device = reference();
  const Buffer<u8> out = device.empty<u8>(9);
  device.launch(kernel, 1, device.upload(std::vector<u8>{1, 0xf0}),
                device.upload(std::vector{1.0F, std::nanf("")}), out);
  CHECK(out.read() == std::vector<u8>{2, 100, 1, 100, 0x80, 0x0f, 0, 1, 0x26});
}

}  // namespace
}  // namespace variate::test
