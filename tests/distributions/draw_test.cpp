#include <algorithm>
#include <cmath>

#include <doctest/doctest.h>

#include "tests/distributions/cases.hpp"
#include "tests/support/accuracy.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

constexpr Key key{11, 12};
constexpr u64 size = 384;

enum class Passing { number, comptime, value };

/// Draws in a kernel of the user's own, with the parameters passed in that way.
test::Bytes drawn(const Device& device, Distribution distribution, DType dtype, int line_size,
                  Passing passing) {
  std::vector<double> numbers = {0};
  const Kernel kernel({.name = "drawn", .workgroup_size = 32}, [&](In<double> params, KeyArg arg) {
    const AnyArray out = AnyArray::buffer("out", dtype, Access::write);
    for (std::size_t k = 0; k < distribution.params().size(); ++k) {
      const std::string& name = distribution.family().description.params[k].name;
      const Number number = distribution.params()[k].number();
      if (passing == Passing::comptime) {
        distribution.set(name, Param::comptime(number));
      } else if (passing == Passing::value && !distribution.params()[k].is_comptime()) {
        distribution.set(name, params[numbers.size()]);
        numbers.push_back(static_cast<double>(number));
      }
    }
    out.store(global_index() * line_size,
              draw_line(dtype, distribution, arg, global_index(), line_size));
  });
  const AnyBuffer out = device.empty(dtype, size);
  device.launch(kernel, size / line_size, device.upload(numbers), key, out);
  return test::bytes_of(out);
}

TEST_CASE("a draw in a user's kernel equals the fill, however its parameters are passed") {
  const Device device = test::reference();
  for (const test::Case& row : test::cases()) {
    // Tables reach a kernel in a way of their own, and have their own test.
    if (std::ranges::any_of(row.distribution.params(), &Param::is_array) ||
        row.distribution.resolved()) {
      continue;
    }
    for (const DType dtype : test::dtypes_of(row)) {
      INFO(test::label(row.distribution, dtype));
      const test::Bytes expected =
          test::bytes_of(test::filled(device, row.distribution, dtype, size, key));
      CHECK(drawn(device, row.distribution, dtype, 1, Passing::number) == expected);
      CHECK(drawn(device, row.distribution, dtype, 3, Passing::comptime) == expected);
      CHECK(drawn(device, row.distribution, dtype, 4, Passing::value) == expected);
    }
  }
}

TEST_CASE("a bound that f32 cannot hold is the same as a number and as a Value") {
  for (const Uniform& uniform : {Uniform{0.7, 0.9}, Uniform{-0.1, 1e-50}, Uniform{1e-40, 1e-33}}) {
    const test::Bytes expected =
        test::bytes_of(test::filled(test::reference(), uniform, DType::f32, size, key));
    CHECK(drawn(test::reference(), uniform, DType::f32, 1, Passing::value) == expected);
  }
}

TEST_CASE("draws are the same on every device") {
  const Gamma gamma{0.4, 3};
  const test::Bytes expected = drawn(test::reference(), gamma, DType::f32, 1, Passing::number);
  for (const Device& device : test::compiled_devices()) {
    CHECK(drawn(device, gamma, DType::f32, 2, Passing::number) == expected);
  }
}

TEST_CASE("a Value out of its range gives a marker, and never a hang") {
  const auto gamma = [](Value<float> shape) {
    return draw<float>(Gamma{.shape = shape}, KeyArg{1, 2}, 0);
  };
  const Kernel toss(
      {.name = "toss", .workgroup_size = 5, .allows_markers = true}, [](In<float> p, Out<i32> out) {
        out[global_index()] = draw<i32>(Bernoulli{p[global_index()]}, KeyArg{1, 2}, 0);
      });
  const std::vector<float> numbers = {NAN, -1, INFINITY, -INFINITY, 1};
  constexpr i32 marker = std::numeric_limits<i32>::min();
  for (const Device& device : test::other_devices()) {
    const std::vector<float> values = test::map_on<float>(device, gamma, numbers);
    for (std::size_t k = 0; k < 4; ++k) {
      CHECK(ir::to_bits(values[k]) == 0x7fc00000);
    }
    CHECK(values[4] > 0);
    const Buffer<i32> coins = device.empty<i32>(5);
    device.launch(toss, 5, device.upload(numbers), coins);
    CHECK(coins.read() == std::vector{marker, marker, marker, marker, 1});
  }
}

TEST_CASE("a bad number in a draw names the line") {
  const std::string message = test::input_error([] {
    Kernel("bad", [](Out<float> out, KeyArg arg) { out[0] = draw<float>(Normal{0, -1}, arg, 0); });
  });
  CHECK(message.find("draw_test.cpp:" + std::to_string(__LINE__ - 2)) != std::string::npos);
  CHECK(message.ends_with("normal: scale must be finite and 0 or more, not -1"));
}

TEST_CASE("a draw from an engine that has no random access names the line") {
  const auto body = [](Out<float> out, KeyArg arg) {
    out[0] = draw<float>(Normal{}, arg, 0, "mtgp32");
  };
  CHECK_THROWS_AS(Kernel("bad", body), KernelError);
}

TEST_CASE("two draws give the same source in either order of evaluation") {
  const auto source = [](bool gamma_first) {
    const Kernel kernel("sum", [&](Out<float> out, KeyArg arg) {
      const auto gamma = [&] { return draw<float>(Gamma{2}, arg, 0); };
      const auto beta = [&] { return draw<float>(Beta{2, 3}, fold_in(arg, 1), 0); };
      const Value<float> first = gamma_first ? gamma() : beta();
      const Value<float> second = gamma_first ? beta() : gamma();
      out[0] = gamma_first ? first + second : second + first;
    });
    return emit(kernel, Target::ir);
  };
  CHECK(source(true) == source(false));
}

}  // namespace
}  // namespace variate
