#include <cmath>

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

using doctest::Contains;
using Floats = std::vector<float>;

constexpr Key key{0x0123456789abcdef, 9};
constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

/// Numbers of many sizes that sum to 1.
Floats shares(u64 count) {
  Floats values(count);
  float sum = 0;
  for (u64 k = 0; k < count; ++k) {
    values[k] = std::ldexp(static_cast<float>(1 + k % 7), -static_cast<int>(k * k % 11));
    sum += values[k];
  }
  for (float& value : values) {
    value /= sum;
  }
  return values;
}

Array covariance(u64 count) {
  Floats values;
  for (u64 k = 0; k < count * count; ++k) {
    values.push_back(static_cast<float>(std::min(k / count, k % count) + 1));
  }
  return {values, {count, count}};
}

/// Each distribution of vectors, with `vector` as its vector.
std::vector<Distribution> distributions_of(const Param& vector) {
  return {Dirichlet{vector}, Multinomial{1000, vector},
          MultivariateNormal{vector, covariance(vector.shape().back())}, Categorical{vector, 0.125},
          Choice{vector}};
}

Shape shape_for(const Distribution& distribution, u64 samples) {
  const bool is_ordering = distribution.family().description.sample == Sample::ordering;
  return output_shape(distribution, is_ordering ? Shape{samples, 4} : Shape{samples});
}

AnyBuffer filled(const Device& device, const Distribution& distribution, DType dtype,
                 const Shape& shape, const FillOptions& options = {}) {
  AnyBuffer out = device.empty(dtype, element_count(shape));
  fill(AnyTensor(out, shape), distribution, key, options);
  return out;
}

DType usual_dtype(const Distribution& distribution) {
  return distribution.family().default_dtype(default_engine());
}

void check_devices(u64 length, u64 samples, const std::vector<Device>& devices, bool all_dtypes) {
  const std::vector<Distribution> on_host = distributions_of(Array(shares(length)));
  for (std::size_t k = 0; k < on_host.size(); ++k) {
    const Shape shape = shape_for(on_host[k], samples);
    for (const DType dtype : on_host[k].family().dtypes()) {
      if (all_dtypes ? size_of(dtype) == 1 || dtype == DType::bf16
                     : dtype != usual_dtype(on_host[k])) {
        continue;
      }
      const test::Bytes wanted =
          test::bytes_of(filled(test::reference(), on_host[k], dtype, shape));
      for (const Device& device : devices) {
        if (size_of(dtype) == 8 && !device.info().has_f64) {
          continue;
        }
        const Distribution on_device = distributions_of(device.upload(shares(length)))[k];
        const bool same = test::bytes_of(filled(device, on_device, dtype, shape)) == wanted;
        CHECK_MESSAGE(same, test::label(on_device, dtype), " of ", length, " on ",
                      device.info().name);
      }
    }
  }
}

TEST_CASE("every device gives the interpreter's vectors, from a tensor as from an Array") {
  std::vector<Device> devices = test::compiled_devices();
  // Such a driver takes minutes over these kernels. The long test waits for it.
  std::erase_if(devices, [](const Device& device) {
    return device.info().is_software && device.info().architecture.ends_with("emulated fma");
  });
  devices.push_back(test::flushing_reference());
  check_devices(6, 150, devices, false);
  check_devices(257, 2, devices, false);
}

TEST_CASE("every device gives the interpreter's vectors in every wide dtype" *
          doctest::test_suite("long") * doctest::skip()) {
  check_devices(6, 150, test::compiled_devices(), true);
  check_devices(257, 2, test::compiled_devices(), true);
}

TEST_CASE("multivariate_hypergeometric is the same on every device, and from tensors") {
  std::vector<i32> colors(70);
  for (int k = 0; k < 70; ++k) {
    colors[k] = k % 7 << (k * k % 11);
  }
  const std::vector<i32> taken = {0, 3, 500, 9000};
  const Shape shape = {4, 70};
  const test::Bytes wanted = test::bytes_of(
      filled(test::reference(), MultivariateHypergeometric{Array(colors), Array(taken)}, DType::i32,
             shape));
  std::vector<Device> devices = test::compiled_devices();
  std::erase_if(devices, [](const Device& device) {
    return device.info().is_software && device.info().architecture.ends_with("emulated fma");
  });
  devices.push_back(test::flushing_reference());
  for (const Device& device : devices) {
    const MultivariateHypergeometric urn{device.upload(colors), device.upload(taken)};
    const bool same = test::bytes_of(filled(device, urn, DType::i32, shape)) == wanted;
    CHECK_MESSAGE(same, device.info().name);
  }
}

TEST_CASE("multivariate_hypergeometric refuses or marks just the rows with too few items") {
  const Device device = test::reference();
  const std::vector<i64> colors = {1, 2, 30, 40};
  const auto error = [&](const Param& each, const Param& taken, DType dtype = DType::i32) {
    return doctest::String(test::input_error([&] {
                             check_fill(MultivariateHypergeometric{each, taken}, dtype, {2, 2},
                                        key);
                           }).c_str());
  };
  const Array urns(colors, {2, 2});
  CHECK(error(urns, Array(Floats{3, 70})) == "nothing was thrown");
  CHECK(error(urns, Array(Floats{3, 71})) == Contains("(71) is above the sum of colors (70)"));
  CHECK(error(urns, 4) == Contains("(4) is above the sum of colors (3)"));
  CHECK(error(Array(Floats{1, 0.5}), 1) == Contains("must be a whole number"));
  CHECK(error(Array(Floats{3e9, 3e9}), 1) == Contains("use the dtype i64"));
  CHECK(error(Array(Floats{300, 300}), 300, DType::u8) == Contains("use the dtype i32"));

  const Buffer<u32> status = device.upload(std::vector<u32>{0});
  for (const std::vector<i64>& first : {std::vector<i64>{1, 2}, {-1, 99}, {i64{1} << 32, 1}}) {
    const std::vector<i64> both = {first[0], first[1], 30, 40};
    const MultivariateHypergeometric urn{AnyTensor(device.upload(both), {2, 2}), 70};
    CHECK(test::numbers_of(filled(device, urn, DType::i32, {2, 2}, {.status = status})) ==
          std::vector{-0x1p31, -0x1p31, 30.0, 40.0});
    CHECK_THROWS_AS(check_status(status, urn), InputError);
  }
}

TEST_CASE("a shard of vectors is a slice along any axis, under any tuning") {
  const Device device = Device::best();
  for (const u64 length : {u64{6}, u64{257}}) {
    for (const Distribution& distribution : distributions_of(Array(shares(length)))) {
      const Shape whole = shape_for(distribution, 5);
      const DType dtype = usual_dtype(distribution);
      const std::vector<double> all = test::numbers_of(filled(device, distribution, dtype, whole));
      const bool has_axis = whole.size() == 2;
      const u64 width = has_axis ? whole[1] : 1;
      const Shard shard{whole, has_axis ? Shape{3, 1} : Shape{3}};
      const AnyBuffer out = device.empty(dtype, has_axis ? 4 : 2);
      fill(has_axis ? AnyTensor(out, {2, 2}, {1, 2}) : AnyTensor(out), distribution, key,
           {.shard = shard, .tuning = {.workgroup_size = 24}});
      const std::vector<double> wanted = has_axis
                                             ? std::vector{all[3 * width + 1], all[4 * width + 1],
                                                           all[3 * width + 2], all[4 * width + 2]}
                                             : std::vector{all[3], all[4]};
      CHECK_MESSAGE(test::numbers_of(out) == wanted, test::label(distribution, dtype));
    }
  }
}

TEST_CASE("in a long row, categorical takes the best of all the noisy logits") {
  constexpr u64 rows = 60;
  constexpr u64 length = 5000;
  const Device cpu = Device::open("cpu");
  const Floats logits = Buffer<float>(filled(cpu, Normal{0, 2}, DType::f32, {length})).read();
  const auto noise = test::numbers_of(filled(cpu, Gumbel{}, DType::f32, {rows, length}));
  for (const double heat : {0.0, 0.25, 1.0, 64.0}) {
    std::vector<double> wanted;
    for (u64 row = 0; row < rows; ++row) {
      std::vector<double> scores(logits.begin(), logits.end());
      for (u64 k = 0; k < length; ++k) {
        scores[k] += heat * noise[row * length + k];
      }
      wanted.push_back(static_cast<double>(std::ranges::max_element(scores) - scores.begin()));
    }
    for (const Device& device : {cpu, Device::best()}) {
      const Categorical tokens{Array(logits), heat};
      CHECK(test::numbers_of(filled(device, tokens, DType::i32, {rows})) == wanted);
    }
  }
}

TEST_CASE("a request's token does not depend on its place in a batch") {
  const Device device = Device::best();
  const Floats logits = shares(3000);
  const std::vector<Key> keys = split(key, 3);
  const Floats heats = {1, 0.001F, 0.01F};
  const Buffer<i32> tokens = device.empty<i32>(3);
  fill(tokens, Categorical{AnyTensor(device.upload(logits), {3, 1000}), device.upload(heats)},
       DeviceKeys(device, keys));
  for (u64 row = 0; row < 3; ++row) {
    const Buffer<i32> alone = device.empty<i32>(1);
    const Floats own(&logits[row * 1000], &logits[row * 1000] + 1000);
    fill(alone, Categorical{Array(own), heats[row]}, keys[row]);
    CHECK(alone.read()[0] == tokens.read()[row]);
  }
}

TEST_CASE("a bad vector in a tensor gets markers, and its neighbours do not") {
  const Device device = Device::best();
  const Buffer<u32> status = device.upload(std::vector<u32>{0});
  for (const u64 length : {u64{6}, u64{257}}) {
    const auto is_marked = [&](std::size_t which, float others, float last) {
      Floats values(length, others);
      values.back() = last;
      std::ranges::copy(shares(length), std::back_inserter(values));
      const Distribution distribution =
          distributions_of(AnyTensor(device.upload(values), {2, length}))[which];
      const std::vector<double> out =
          test::numbers_of(filled(device, distribution, usual_dtype(distribution),
                                  shape_for(distribution, 2), {.status = status}));
      const auto is_marker = [](double x) { return std::isnan(x) || x == -0x1p31; };
      const std::size_t half = out.size() / 2;
      return std::ranges::all_of(std::span(out).first(half), is_marker) &&
             std::ranges::none_of(std::span(out).last(half), is_marker) &&
             test::input_error([&] { check_status(status, distribution); }) != "nothing was thrown";
    };
    for (const std::size_t which : {0, 1, 3, 4}) {
      CHECK_MESSAGE(is_marked(which, 0.1F, nan), which);
      // A logit of +inf wins.
      CHECK_MESSAGE(is_marked(which, 0.1F, infinity) == (which != 3), which);
      CHECK_MESSAGE(is_marked(which, -infinity, -infinity), which);
    }
    CHECK(is_marked(0, 0, 0));
    CHECK(is_marked(1, 1, 1));
    CHECK(is_marked(4, 0, 1));
  }
}

TEST_CASE("bad vectors on the host are refused with the cause") {
  const auto error = [](const Distribution& distribution, const Shape& shape, DType dtype) {
    return doctest::String(
        test::input_error([&] { check_fill(distribution, dtype, shape, key); }).c_str());
  };
  const Array three(Floats{1, 0, 2});
  const auto with_cov = [&](const Floats& cov) {
    return error(MultivariateNormal{three, Array(cov, {3, 3})}, {3}, DType::f32);
  };
  CHECK(error(Dirichlet{2}, {3}, DType::f32) == Contains("alpha must be a list"));
  CHECK(error(Dirichlet{Array(Floats{})}, {0}, DType::f32) == Contains("a vector of 1 to"));
  CHECK(error(Dirichlet{three}, {3, 2}, DType::f32) == Contains("last axis has 3 values"));
  CHECK(error(Dirichlet{Array(Floats{1, 1, 0, 0}, {2, 2})}, {2, 2}, DType::f32) ==
        Contains("alpha[1] is all 0"));
  CHECK(error(Dirichlet{Array(std::vector{1e60, 1.0})}, {2}, DType::f32) == Contains("f64"));
  CHECK(error(Multinomial{300, Array(Floats{1})}, {1}, DType::u8) == Contains("use the dtype i32"));
  CHECK(error(Categorical{Array(Floats{-infinity})}, {1}, DType::i32) == Contains("all -inf"));
  CHECK(error(Categorical{Array(Floats(200))}, {1}, DType::i8) == Contains("use the dtype i32"));
  CHECK(error(Categorical{three, -1e-30}, {1}, DType::i32) == Contains("temperature must be"));
  CHECK(error(Choice{three}, {3}, DType::i32) == Contains("p has 2 above 0"));
  CHECK(error(Choice{three}, {4}, DType::i32) == Contains("cannot take 4 of 3"));
  CHECK(error(MultivariateNormal{three, covariance(2)}, {3}, DType::f32) ==
        Contains("cov is for 2 entries"));
  CHECK(with_cov({1, 0, 0, 0.5, 1, 0, 0, 0, 1}) == Contains("cov[1, 0] is 0.5 and cov[0, 1] is 0"));
  CHECK(with_cov({1, 0, 0, 0, -1, 0, 0, 0, 1}) == Contains("cov[1, 1] is a variance"));
  CHECK(with_cov({1, 0.9, -0.9, 0.9, 1, 0.9, -0.9, 0.9, 1}) == Contains("negative eigenvalue"));
}

TEST_CASE("vectors past the limits are refused before any memory is taken") {
  const Buffer<float> one = test::reference().upload(Floats{1});
  const auto expanded = [&](const Shape& shape) {
    return AnyTensor(one, shape, shape.size() == 1 ? Strides{0} : Strides{0, 0});
  };
  const auto check = [](const Distribution& distribution, const Shape& shape, u64 first = 0) {
    check_fill(distribution, distribution.family().dtypes().back(), shape, key, {.first = first});
  };
  constexpr u64 longest = u64{1} << 30;
  CHECK_NOTHROW(check(Dirichlet{expanded({longest})}, {longest}));
  CHECK_THROWS_WITH_AS(check(Dirichlet{expanded({longest + 1})}, {longest + 1}),
                       Contains("a vector of 1 to 1073741824"), InputError);
  CHECK_THROWS_WITH_AS(check(MultivariateNormal{expanded({4097}), expanded({4097, 4097})}, {4097}),
                       Contains("4096"), InputError);
  CHECK_THROWS_WITH_AS(check(Dirichlet{expanded({4})}, {4}, u64{1} << 60),
                       Contains("past 2^60 entries"), InputError);
}

}  // namespace
}  // namespace variate
