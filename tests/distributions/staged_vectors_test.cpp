// Spheres, balls and Wisharts: their shapes and refusals, and the same bits however they are made.

#include <algorithm>
#include <cmath>
#include <vector>

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

using doctest::Contains;

constexpr Key key{0xfedcba9876543210, 3};

Array scale_of(u64 side) {
  std::vector<double> values(side * side);
  for (u64 k = 0; k < values.size(); ++k) {
    values[k] = 0.3 * static_cast<double>(std::min(k / side, k % side) + 1);
  }
  return {values, {side, side}};
}

AnyBuffer filled(const Device& device, const Distribution& distribution, DType dtype,
                 const Shape& shape, const FillOptions& options = {}) {
  AnyBuffer out = device.empty(dtype, element_count(shape));
  fill(AnyTensor(out, shape), distribution, key, options);
  return out;
}

std::string refusal(const Distribution& distribution, DType dtype, const Shape& shape,
                    const FillOptions& options = {}) {
  return test::input_error([&] { check_fill(distribution, dtype, shape, key, options); });
}

void check_devices(const Distribution& distribution, DType dtype, u64 samples) {
  std::vector<Device> devices = test::compiled_devices();
  // Such a driver takes minutes over these kernels.
  std::erase_if(devices, [&](const Device& device) {
    return (size_of(dtype) == 8 && !device.info().has_f64) ||
           (device.info().is_software && device.info().architecture.ends_with("emulated fma"));
  });
  devices.push_back(test::flushing_reference());
  const Shape shape = output_shape(distribution, Shape{samples});
  const test::Bytes wanted = test::bytes_of(filled(test::reference(), distribution, dtype, shape));
  for (const Device& device : devices) {
    const bool is_same = test::bytes_of(filled(device, distribution, dtype, shape)) == wanted;
    CHECK_MESSAGE(is_same, distribution.family().name(), " ", name_of(dtype), " ",
                  shape_text(shape), " on ", test::label(device));
  }
}

TEST_CASE("every device gives the interpreter's spheres, balls and Wisharts") {
  check_devices(Sphere{3}, DType::f32, 300);
  check_devices(Sphere{9}, DType::f32, 70);
  check_devices(Sphere{20'001}, DType::f32, 2);
  for (const double p : {0.02, 2.0, 1e30}) {
    check_devices(Ball{2, p}, DType::f32, 100);
  }
  check_devices(Ball{70, 1.5}, DType::f32, 9);
  check_devices(Wishart{1.001, scale_of(2)}, DType::f32, 100);
  check_devices(Wishart{9.5, scale_of(6)}, DType::f32, 20);
}

TEST_CASE("every device gives the interpreter's spheres, balls and Wisharts in every dtype" *
          doctest::test_suite("long") * doctest::skip()) {
  for (const DType dtype : {DType::f16, DType::bf16, DType::f32, DType::f64}) {
    for (const u64 d : {1, 4, 7, 13}) {
      check_devices(Sphere{d}, dtype, 50);
      check_devices(Ball{d, 2}, dtype, 50);
      check_devices(Ball{d, 0.9}, dtype, 50);
      check_devices(Wishart{static_cast<double>(d) - 0.99, scale_of(d)}, dtype, 5);
    }
  }
}

TEST_CASE("a shard of matrices is a slice along any axis, with any strides and tuning") {
  const Device device = Device::best();
  for (const u64 side : {u64{4}, u64{9}}) {
    const Wishart wishart{side + 2, scale_of(side)};
    const Shape whole{5, side, side};
    const std::vector<double> all = test::numbers_of(filled(device, wishart, DType::f32, whole));
    const Shape part{2, 2, side - 1};
    for (const bool is_dense : {true, false}) {
      const auto columns = static_cast<i64>(side - 1);
      const Strides strides = is_dense ? Strides{2 * columns, columns, 1} : Strides{1, 2, 4};
      const AnyBuffer out = device.empty(DType::f32, element_count(part));
      fill(AnyTensor(out, part, strides), wishart, key,
           {.shard = {whole, {3, 1, 1}}, .tuning = {.workgroup_size = 24}});
      std::vector<double> wanted(out.size());
      for (u64 k = 0; k < wanted.size(); ++k) {
        const u64 sample = k % 2;
        const u64 row = k / 2 % 2;
        const u64 column = k / 4;
        wanted[sample * strides[0] + row * strides[1] + column * strides[2]] =
            all[((3 + sample) * side + 1 + row) * side + 1 + column];
      }
      CHECK(test::numbers_of(out) == wanted);
    }
    const AnyBuffer last =
        filled(device, wishart, DType::f32, {side, side}, {.first = 4 * side * side});
    CHECK(std::ranges::equal(test::numbers_of(last), std::span(all).last(side * side)));
  }
}

TEST_CASE("a shard of points is a slice, also beyond the samples of one launch") {
  const Device cpu = Device::open("cpu");
  for (const u64 d : {u64{3}, u64{11}}) {
    constexpr u64 count = 140'000;
    const std::vector<double> all =
        test::numbers_of(filled(cpu, Sphere{d}, DType::f32, {count, d}));
    const FillOptions shard{.shard = {{count, d}, {count - 1, 1}}};
    for (const Device& device : {cpu, test::reference()}) {
      const AnyBuffer part = filled(device, Sphere{d}, DType::f32, {1, d - 1}, shard);
      CHECK(std::ranges::equal(test::numbers_of(part), std::span(all).last(d - 1)));
    }
  }
}

TEST_CASE("p and df may be tensors or Arrays, and a bad element marks its whole sample") {
  const Device device = Device::best();
  for (const u64 d : {u64{3}, u64{10}}) {
    const auto side = static_cast<float>(d);
    const auto check = [&](const std::vector<float>& numbers, const auto& with) {
      const Shape shape = output_shape(with(numbers[0]), Shape{3});
      const auto values = [&](const Param& param, std::ptrdiff_t sample) {
        const std::vector<double> all =
            test::numbers_of(filled(device, with(param), DType::f32, shape));
        const std::ptrdiff_t length = std::ssize(all) / 3;
        return std::vector(all.begin() + sample * length, all.begin() + (sample + 1) * length);
      };
      const Param tensor = device.upload(numbers);
      const Param array = Array(std::vector{numbers[0], numbers[0], numbers[2]});
      for (const int good : {0, 2}) {
        CHECK(values(tensor, good) == values(numbers[good], good));
        CHECK(values(array, good) == values(numbers[good], good));
      }
      CHECK(std::ranges::all_of(values(tensor, 1), [](double x) { return std::isnan(x); }));
    };
    check({2, -1, 0.7F}, [&](const Param& p) { return Ball{d, p}; });
    check({side - 0.5F, side - 1, 99}, [&](const Param& df) { return Wishart{df, scale_of(d)}; });
  }
}

TEST_CASE("each matrix of a batch of scales has its own Wishart") {
  const Array scales(std::vector{1.0, 0.0, 0.0, 1.0, 2.0, 1.0, 1.0, 3.0}, {2, 2, 2});
  const Array second(std::vector{2.0, 1.0, 1.0, 3.0}, {2, 2});
  CHECK(output_shape(Wishart{4, scales}, std::nullopt) == Shape{2, 2, 2});
  const auto last = [](const Array& scale) {
    const auto all =
        test::numbers_of(filled(Device::best(), Wishart{4, scale}, DType::f32, {2, 2, 2}));
    return std::vector(all.begin() + 4, all.end());
  };
  CHECK(last(scales) == last(second));
}

TEST_CASE("spheres, balls and Wisharts name what is wrong") {
  constexpr DType f32 = DType::f32;
  const auto has = [](const std::string& message, const char* part) {
    CHECK(message.c_str() == Contains(part));
  };
  has(refusal(Sphere{0}, f32, {0}), "d must be a whole number from 1 to 2^30, not 0");
  has(refusal(Sphere{2.5}, f32, {2}), "d must be a whole number");
  has(refusal(Sphere{1e12}, f32, {2}), "d must be at most 1073741824");
  has(refusal(Sphere{}, f32, {2}), "needs the parameter d");
  has(refusal(Sphere{3}, f32, {3, 2}), "last axis has 3 values");
  has(refusal(Sphere{Array(std::vector{2, 3})}, f32, {2, 2}), "must be one number");
  has(refusal(Sphere{Device::best().upload(std::vector{2})}, f32, {2}), "one number on the host");
  has(refusal(Sphere{3}, f32, {3}, {.engine = "halton"}), "cannot feed sphere");
  has(refusal(Ball{3, 0}, f32, {3}), "p must be 0.001 or more");
  has(refusal(Ball{100, 0.02}, f32, {100}), "use the dtype f64");
  has(refusal(Wishart{2, scale_of(3)}, f32, {3, 3}), "df must be above 2 for a 3x3 scale, not 2");
  has(refusal(Wishart{3, scale_of(3)}, f32, {2, 3}), "last two axes are 3x3");
  has(refusal(Wishart{3, scale_of(3)}, f32, {3, 3}, {.first = 3}), "a multiple of 9");
  has(refusal(Wishart{1e6, scale_of(2)}, DType::f16, {2, 2}), "use the dtype f32");
  has(refusal(Wishart{1e16, scale_of(2)}, f32, {2, 2}), "use the dtype f64");
  has(refusal(Wishart{3, Array(std::vector{1, 2, 2, 1}, {2, 2})}, f32, {2, 2}),
      "scale must be positive semidefinite, but scale[1, 0]");
}

}  // namespace
}  // namespace variate
