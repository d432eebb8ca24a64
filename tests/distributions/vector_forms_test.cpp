// The kernels that divide the work on vectors for one device, against the general ones.

#include <cmath>

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

constexpr Key key{77, 5};

std::vector<Device> quick_devices() {
  std::vector<Device> devices = test::compiled_devices();
  std::erase_if(devices, [](const Device& device) {
    return device.info().is_software && device.info().architecture.ends_with("emulated fma");
  });
  return devices;
}

std::vector<float> drawn(const Distribution& distribution, u64 count) {
  const Buffer<float> out = Device::open("cpu").empty<float>(count);
  fill(out, distribution, Key{count});
  return out.read();
}

/// They differ by orders of magnitude, some are 0, and they sum to 1.
std::vector<float> shares(u64 count) {
  std::vector<float> values = drawn(Lognormal{0, 2}, count);
  double sum = 0;
  for (u64 k = 0; k < count; ++k) {
    values[k] = k % 11 == 3 ? 0 : values[k];
    sum += values[k];
  }
  std::ranges::transform(values, values.begin(),
                         [&](float x) { return static_cast<float>(x / sum); });
  return values;
}

/// A covariance of that rank, whose pivots come in no plain order.
Array covariance(u64 size, u64 rank) {
  const std::vector<float> root = drawn(Normal{}, size * rank);
  std::vector<double> values(size * size);
  for (u64 cell = 0; cell < values.size(); ++cell) {
    for (u64 k = 0; k < rank; ++k) {
      values[cell] += double{root[cell / size * rank + k]} * root[cell % size * rank + k];
    }
  }
  return {values, {size, size}};
}

test::Bytes filled(const Device& device, const Distribution& distribution, DType dtype,
                   const Shape& size) {
  const Shape shape = output_shape(distribution, size);
  const AnyBuffer out = device.empty(dtype, element_count(shape));
  fill(AnyTensor(out, shape), distribution, key);
  return test::bytes_of(out);
}

void check_against_reference(const Distribution& distribution, DType dtype, const Shape& size) {
  const test::Bytes wanted = filled(test::reference(), distribution, dtype, size);
  for (const Device& device : quick_devices()) {
    if (size_of(dtype) < 8 || device.info().has_f64) {
      const bool is_same = filled(device, distribution, dtype, size) == wanted;
      CHECK_MESSAGE(is_same, distribution.family().name(), " ", name_of(dtype), " ",
                    shape_text(distribution.params().back().shape()), " x ", shape_text(size),
                    " on ", device.info().name);
    }
  }
}

TEST_CASE("a tiled product gives the multivariate normal's values") {
  const auto of = [](u64 size, u64 rank) {
    return MultivariateNormal{Array(drawn(Normal{}, size)), covariance(size, rank)};
  };
  check_against_reference(of(9, 9), DType::f32, {131});
  check_against_reference(of(50, 7), DType::f64, {130});
  check_against_reference(of(150, 150), DType::f32, {129});
  check_against_reference(of(150, 150), DType::f32, {2});
}

TEST_CASE("a team that guesses the trials left gives the multinomial's chain") {
  for (const u64 trials : {u64{3}, u64{200}, u64{3'000'000}}) {
    check_against_reference(Multinomial{trials, Array(shares(700))}, DType::i32, {3});
  }
  check_against_reference(Multinomial{u64{1} << 50, Array(shares(40))}, DType::i64, {5});
}

TEST_CASE("terms that are drawn once give the Dirichlet's values") {
  check_against_reference(Dirichlet{Array(drawn(Lognormal{-1, 2}, 700))}, DType::f32, {3});
  check_against_reference(Dirichlet{Array(drawn(Lognormal{-1, 2}, 19))}, DType::f64, {70});
}

TEST_CASE("a choice that selects gives the start of the whole order") {
  check_against_reference(Choice{Array(shares(20))}, DType::i32, {40, 9});
  check_against_reference(Choice{Array(shares(300))}, DType::i32, {3, 200});
  check_against_reference(Choice{Array(shares(5000))}, DType::i32, {2, 7});
}

TEST_CASE("workgroups that share a row pick what one would") {
  std::vector<float> logits = drawn(Normal{0, 3}, 40'001);
  check_against_reference(Categorical{Array(logits), 1.5}, DType::i32, {5});
  std::fill(logits.begin(), logits.end() - 9, -std::numeric_limits<float>::infinity());
  check_against_reference(Categorical{Array(logits)}, DType::i32, {5});
}

TEST_CASE("a prepared choice of a long row gives what a fill does") {
  const Choice choice{Array(shares(30'000))};
  for (const Device& device : quick_devices()) {
    for (const u64 taken : {u64{10}, u64{9000}}) {
      const AnyTensor out(device.empty<i32>(2 * taken), {2, taken});
      const PreparedFill prepared(out, choice);
      prepared.launch(out, Key{1});
      prepared.launch(out, key);
      CHECK(test::bytes_of(out.buffer()) == filled(device, choice, DType::i32, {2, taken}));
    }
  }
}

}  // namespace
}  // namespace variate
