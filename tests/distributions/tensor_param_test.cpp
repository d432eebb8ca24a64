#include <cmath>
#include <cstring>
#include <numeric>

#include <doctest/doctest.h>

#include "tests/distributions/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

using doctest::Contains;

constexpr Key key{5, 6};
constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

/// The number as the only element of a tensor that holds it exactly.
AnyBuffer tensor_of(Number number, const Device& device) {
  if (static_cast<float>(number) == number) {
    return device.upload(std::vector{static_cast<float>(number)});
  }
  if (static_cast<double>(number) == number) {
    return device.upload(std::vector{static_cast<double>(number)});
  }
  if (number < 0) {
    return device.upload(std::vector{static_cast<i64>(number)});
  }
  return device.upload(std::vector{static_cast<u64>(number)});
}

Distribution with_each_number(Distribution distribution, const std::function<Param(Number)>& make) {
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    if (const Param param = distribution.params()[k]; param.is_number() && !param.is_comptime()) {
      distribution.set(k, make(param.number()));
    }
  }
  return distribution;
}

TEST_CASE("a parameter gives the same values as a number, comptime and a tensor") {
  const Device& device = test::reference();
  const Buffer<u32> status = device.upload(std::vector<u32>{0});
  for (const test::Case& row : test::cases()) {
    if (row.distribution.resolved()) {
      continue;
    }
    for (const DType dtype : test::dtypes_of(row)) {
      const auto bytes = [&](const Distribution& distribution) {
        return test::bytes_of(test::filled(device, distribution, dtype, 100, key,
                                           {.tuning = {1, 1, 1, 32}, .status = status}));
      };
      const auto as_tensor = [&](Number number) { return Param(tensor_of(number, device)); };
      const test::Bytes wanted = bytes(row.distribution);
      INFO(test::label(row.distribution, dtype));
      CHECK((bytes(with_each_number(row.distribution, Param::comptime)) == wanted));
      CHECK((bytes(with_each_number(row.distribution, as_tensor)) == wanted));
      CHECK_NOTHROW(check_status(status, row.distribution));
    }
  }
}

/// Each of the 256 values of an fp8, and the same as floats.
template <class Fp8>
std::pair<std::vector<Fp8>, std::vector<float>> every_fp8() {
  std::vector<Fp8> stored(256);
  std::vector<float> widened(256);
  for (std::size_t bits = 0; bits < stored.size(); ++bits) {
    stored[bits].bits = static_cast<u8>(bits);
    widened[bits] = to_float(stored[bits]);
  }
  return {stored, widened};
}

TEST_CASE_TEMPLATE("a tensor of fp8 gives what the same numbers give in f32", Fp8, e4m3, e5m2) {
  const auto all = every_fp8<Fp8>();
  const auto check = [&](const Device& device, const Distribution& given, std::size_t place,
                         DType dtype) {
    const auto outcome = [&](const Device& on, const auto& numbers) {
      Distribution distribution = given;
      distribution.set(place, on.upload(numbers));
      const Buffer<u32> status = on.upload(std::vector<u32>{0});
      const FillOptions options{.tuning = {1, 1, 1, 32}, .status = status};
      const AnyBuffer out = test::filled(on, distribution, dtype, 256, key, options);
      return std::pair(test::bytes_of(out), status.read()[0]);
    };
    INFO(test::label(given, dtype), ", parameter ", place, " on ", device.info().name);
    CHECK((outcome(device, all.first) == outcome(test::reference(), all.second)));
  };
  for (const Distribution& distribution : test::typical_distributions()) {
    const Family& family = distribution.family();
    for (std::size_t k = 0; k < distribution.params().size(); ++k) {
      const Param& param = distribution.params()[k];
      if (param.is_number() && !param.is_comptime() && family.description.length_param.empty()) {
        check(test::reference(), distribution, k, family.default_dtype(default_engine()));
      }
    }
  }
  check(test::reference(), Exponential{}, 0, DType::f64);
  for (const Device& device : test::compiled_devices()) {
    check(device, Exponential{}, 0, DType::f32);
  }
}

TEST_CASE_TEMPLATE("Arrays and vectors of fp8 give what they give in f32", Fp8, e4m3, e5m2) {
  const Device& device = test::reference();
  const auto outcomes = [&](const auto& narrow) {
    const std::vector shares = {narrow(0.25F), narrow(0.125F), narrow(0.625F)};
    const std::vector cov = {narrow(2), narrow(-0.5F), narrow(0), narrow(-0.5F), narrow(1),
                             narrow(0), narrow(0),     narrow(0), narrow(3)};
    std::vector<Distribution> distributions = {Discrete{Array(shares)}};
    for (const Param& p : {Param(Array(shares)), Param(device.upload(shares))}) {
      distributions.insert(distributions.end(),
                           {Gamma{p}, Categorical{p}, Choice{p}, Dirichlet{p}, Multinomial{9, p},
                            MultivariateNormal{p, Array(cov, {3, 3})}});
    }
    std::vector<test::Bytes> all;
    for (const Distribution& distribution : distributions) {
      const AnyBuffer out = device.empty(distribution.family().default_dtype(default_engine()), 30);
      fill(AnyTensor(out, {10, 3}), distribution, key);
      all.push_back(test::bytes_of(out));
    }
    return all;
  };
  const auto to_fp8 = [](float x) {
    return Fp8{static_cast<u8>(ir::narrow_bits(dtype_of<Fp8>(), x))};
  };
  CHECK((outcomes(to_fp8) == outcomes([](float x) { return x; })));
}

/// Element i of the fill must be element i of a fill with its own parameters as numbers.
void check_broadcast(const Device& device, u64 length, bool on_host) {
  const std::vector<float> shapes = {0.25F, 3, 40};
  const std::vector<i16> scales = {1, 2};
  std::vector<i16> long_scales(length);
  for (u64 k = 0; k < length; ++k) {
    long_scales[k] = scales[k * k % 5 % 2];
  }
  const Gamma gamma{
      .shape = on_host ? Param(Array(shapes, {3, 1})) : AnyTensor(device.upload(shapes), {3, 1}),
      .scale = on_host ? Param(Array(long_scales)) : device.upload(long_scales)};
  const Buffer<float> out = device.empty<float>(3 * length);
  fill(AnyTensor(out, {3, length}), gamma, key, {.first = 3, .tuning = {.line_size = 2}});

  std::vector<float> wanted(out.size());
  for (u64 row = 0; row < 3; ++row) {
    for (const i16 scale : scales) {
      const std::vector<double> plain =
          test::numbers_of(test::filled(Device::open("cpu"), Gamma{shapes[row], scale}, DType::f32,
                                        length, key, {.first = 3 + row * length}));
      for (u64 k = 0; k < length; ++k) {
        if (long_scales[k] == scale) {
          wanted[row * length + k] = static_cast<float>(plain[k]);
        }
      }
    }
  }
  CHECK_MESSAGE((out.read() == wanted), device.info().name, ", rows of ", length);
}

TEST_CASE("arrays and tensors broadcast, along long rows and short ones") {
  for (const u64 length : {u64{7}, u64{1501}}) {
    for (const Device& device : test::compiled_devices()) {
      // Such a driver takes minutes over lines of gammas.
      if (!device.info().architecture.ends_with("emulated fma")) {
        check_broadcast(device, length, false);
      }
    }
    check_broadcast(test::reference(), length, false);
    check_broadcast(test::reference(), length, true);
    check_broadcast(Device::best(), length, true);
  }
}

TEST_CASE("a shard takes parameters of its own shape or of the whole array's") {
  const Device device = Device::best();
  const auto means = [&](const Param& loc) {
    const Buffer<float> out = device.empty<float>(4);
    fill(AnyTensor(out, {2, 2}), Normal{loc, 0}, key, {.shard = {{2, 5}, {0, 3}}});
    return out.read();
  };
  const std::vector<float> wanted = {4, 5, 4, 5};
  const Buffer<float> all = device.upload(std::vector<float>{1, 2, 3, 4, 5});
  CHECK(means(all) == wanted);
  CHECK(means(all.slice(3, 2)) == wanted);
  CHECK(means(AnyTensor(device.upload(std::vector<float>{5, 0, 4}), {2}, {-2}, 2)) == wanted);
}

TEST_CASE("a bad element of an Array is named") {
  const auto error = [](const Distribution& distribution) {
    return test::input_error([&] { distribution.check(DType::f32); });
  };
  const auto array = [](std::vector<double> values, const Shape& shape) {
    return Array(std::move(values), shape);
  };
  CHECK(error(Normal{.scale = array({1, 2, -3, 4}, {2, 2})}) ==
        "normal: scale[1, 0] must be finite and 0 or more, not -3");
  CHECK(error(Normal{.loc = array({1, nan}, {2})}) == "normal: loc[1] must be finite, not nan");
  CHECK(error(Uniform{array({0, 5}, {2, 1}), array({7, 6, 4}, {3})}) ==
        "uniform: at [1, 2], high (4) is below low (5); swap them");
  CHECK(error(Uniform{array({0, 5}, {2}), array({7, 6, 4}, {3})}).c_str() ==
        Contains("high of shape 3 does not broadcast"));
}

TEST_CASE("a bad element of a tensor gets a marker and sets the status") {
  for (const Device& device : test::compiled_devices()) {
    const Buffer<u32> status = device.upload(std::vector<u32>{0});
    const Buffer<float> out = device.empty<float>(5);
    const auto marks = [&](const std::vector<float>& scales) {
      fill(out, Normal{.scale = device.upload(scales)}, {1, 2}, {.status = status});
      std::string text;
      for (const float value : out.read()) {
        text += std::isnan(value) ? 'x' : '.';
      }
      return text + " " + test::input_error([&] { check_status(status, Normal{}); });
    };
    CHECK(marks({1, -1, nan, infinity, 0}) ==
          ".xxx. normal: scale must be finite and 0 or more, and an element of its tensor is not");
    CHECK(marks({1, 1, 1, 1, 1}) == "..... nothing was thrown");
  }
}

TEST_CASE("a heavy tail that the host refuses for a dtype is marked in a tensor") {
  const Device device = test::reference();
  const Buffer<u32> status = device.upload(std::vector<u32>{0});
  const std::vector<std::function<Distribution(double)>> by_weight = {
      [](double w) { return Cauchy{0, std::exp(w)}; },
      [](double w) { return Lognormal{w / 2, w / 6}; },
      [](double w) { return Weibull{2 / w}; },
      [](double w) { return Pareto{7 / w}; },
      [](double w) { return StudentT{7 / w}; },
      [](double w) { return F{3, 14 / w}; },
      [](double w) { return NoncentralF{3, 14 / w, w}; },
      [](double w) { return Wald{std::exp(w - 4), std::exp(w - 6)}; }};
  const auto is_taken = [&](const Distribution& distribution, DType dtype) {
    return test::input_error([&] {
             fill(device.empty(dtype, 1), distribution, key, {.status = status});
             check_status(status, distribution);
           }) == "nothing was thrown";
  };
  for (const auto& make : by_weight) {
    for (const DType dtype : {DType::f16, DType::f32, DType::f64}) {
      double weight = 1;
      while (is_taken(make(weight * 1.002), dtype)) {
        weight *= 1.002;
      }
      const auto as_tensors = [&](double w) {
        return with_each_number(make(w), [&](Number number) { return tensor_of(number, device); });
      };
      INFO(test::label(make(weight), dtype));
      CHECK(is_taken(as_tensors(weight), dtype));
      CHECK_FALSE(is_taken(as_tensors(weight * 1.03), dtype));
    }
  }
}

TEST_CASE("at the edge of a dtype, a tensor is marked where the host refuses, and nowhere else") {
  struct Row {
    Distribution distribution;
    DType dtype;
    bool is_good;
    /// Only the host refuses that, since a tensor's other elements may show their noise.
    bool loses_noise = false;
  };
  const std::vector<Row> rows = {{Triangular{0, 1e5, 2e5}, DType::f16, false},
                                 {Triangular{-65504, 0, 65504}, DType::f16, true},
                                 {Triangular{1.0002, 1.0005, 1.0007}, DType::f16, false},
                                 {Triangular{1, 1.0005, 1.0007}, DType::f16, true, true},
                                 {Triangular{0.1, 0.1, 0.1}, DType::f16, true},
                                 {TruncatedNormal{0, 1e5, -2e5, 2e5}, DType::f16, false},
                                 {TruncatedNormal{0, 1e5, -6e4, 6e4}, DType::f16, true},
                                 {TruncatedNormal{0, 1e4, -infinity, infinity}, DType::f16, true},
                                 {TruncatedNormal{0, 1.1e4, 0, infinity}, DType::f16, false},
                                 {TruncatedNormal{0, 1e36, 3.3e38, infinity}, DType::f32, true},
                                 {TruncatedNormal{0, 1, 1.0002, 1.0007}, DType::f16, false},
                                 {TruncatedNormal{0, 1, 1 + 2e-9, 1 + 1e-9}, DType::f32, false},
                                 {Uniform{1 + 2e-9, 1 + 1e-9}, DType::f32, false},
                                 {Uniform{1 + 1e-9, 1 + 2e-9}, DType::f32, false},
                                 {Uniform{1, 1 + 1e-9}, DType::f32, true, true},
                                 {Uniform{0.1, 0.1}, DType::f32, true},
                                 {Uniform{1.00000001e-25, 1e-25}, DType::f32, false},
                                 {TruncatedNormal{0, 1e6, 65000, 66100}, DType::f16, false},
                                 {Cauchy{66100, 0.01}, DType::f16, false},
                                 {Lognormal{11.1, 0}, DType::f16, false},
                                 {Lognormal{88.73, 1e-4}, DType::f32, false},
                                 {Lognormal{88.72, 1e-4}, DType::f32, true},
                                 {Wald{66100, 1e15}, DType::f16, false},
                                 {Gamma{1e37, 1e-38}, DType::f32, false},
                                 {Weibull{1e-40}, DType::f32, false},
                                 {Weibull{0}, DType::f32, true},
                                 {Beta{0x1p-130, 1}, DType::f64, true},
                                 {NoncentralChisquare{3, 7e4}, DType::f16, false},
                                 {GeneralizedNormal{0.049}, DType::f32, false},
                                 {GeneralizedNormal{0.049}, DType::f64, true},
                                 {Hypergeometric{0x1p31, 0x1p31 - 1, 9}, DType::i8, true},
                                 {Hypergeometric{0x1p31, 0x1p31, 9}, DType::i8, false},
                                 {Hypergeometric{0x1p31 - 1, 5, 0x1p31}, DType::i32, true},
                                 {Hypergeometric{0x1p31, 5, 0x1p31}, DType::i32, false},
                                 {Zipf{1 + 1e-12}, DType::i32, true},
                                 {Binomial{(u64{1} << 63) + 1023, 1 - 0x1p-53}, DType::i64, false},
                                 {Binomial{(u64{1} << 31) + 128, 1 - 8.95e-8}, DType::i32, false},
                                 {Binomial{3569050624, 0.6016182899475098}, DType::i32, true},
                                 {Poisson{2147044049}, DType::i32, true},
                                 {Poisson{16738388}, DType::f32, true}};
  const Device device = test::reference();
  const auto as_tensor = [&](Number x) { return tensor_of(x, device); };
  const Buffer<u32> status = device.upload(std::vector<u32>{0});
  const auto passes = [](const std::function<void()>& action) {
    return test::input_error(action) == "nothing was thrown";
  };
  for (const Row& row : rows) {
    INFO(test::label(row.distribution, row.dtype));
    CHECK(passes([&] { row.distribution.check(row.dtype); }) == (row.is_good && !row.loses_noise));
    const Distribution unchecked = with_each_number(row.distribution, as_tensor);
    fill(device.empty(row.dtype, 1), unchecked, key, {.status = status});
    CHECK(passes([&] { check_status(status, unchecked); }) == row.is_good);
  }
  CHECK(std::isnan(test::numbers_of(
      test::filled(device, Uniform{-1e300, as_tensor(0)}, DType::f32, 1, key))[0]));
}

TEST_CASE("a subnormal f32 in a tensor is read whole for f64, also where a device flushes") {
  const Device device = test::flushing_reference();
  const Normal normal{.loc = device.upload(std::vector{-0x1.8p-140F}), .scale = 0};
  CHECK(test::numbers_of(test::filled(device, normal, DType::f64, 1, key))[0] == -0x1.8p-140);
}

TEST_CASE("a parameter may be the output itself, and no other part of its memory") {
  for (const Device& device : test::compiled_devices()) {
    std::vector<float> shapes(1001);
    std::iota(shapes.begin(), shapes.end(), 0.5F);
    const Buffer<float> out = device.upload(shapes);
    const auto refusal = [&](const AnyTensor& target, const Distribution& distribution) {
      return test::input_error([&] { fill(target, distribution, key); });
    };
    const std::string shares = "loc shares memory with the output; give a copy of it";
    CHECK(refusal(out, Normal{AnyTensor(out, {1001}, {-1}, 1000)}) == shares);
    CHECK(refusal(out, Normal{out.slice(1000, 1)}) == shares);
    CHECK(refusal(out.slice(1, 1000), Normal{out.slice(0, 1000)}) == shares);
    CHECK(refusal(AnyTensor(out, {9, 9}), Normal{AnyTensor(out, {9, 9}, {1, 9})}) == shares);
    CHECK(refusal(out, Dirichlet{out}).starts_with("alpha shares memory"));
    CHECK(out.read() == shapes);

    const Buffer<float> wanted = device.empty<float>(1001);
    fill(wanted, Gamma{out}, key);
    fill(out, Gamma{out}, key);
    CHECK(out.read() == wanted.read());
    CHECK(refusal(out.slice(0, 500), Gamma{out.slice(500, 500)}) == "nothing was thrown");
  }
}

TEST_CASE("memory that is borrowed twice is still the same memory") {
  const Device cpu = Device::open("cpu");
  std::vector<u64> memory(8);
  const AnyBuffer out = cpu.borrow(memory.data(), DType::f32, 16);
  const auto refusal = [](const std::function<void()>& call) { return test::input_error(call); };
  CHECK(refusal([&] {
          fill(out, Normal{cpu.borrow(&memory[7], DType::f64, 1)}, key);
        }).starts_with("loc shares"));
  const Buffer<u32> status(cpu.borrow(&memory[3], DType::u32, 1));
  CHECK(refusal([&] {
          fill(out, Normal{}, key, {.status = status});
        }).starts_with("the status shares"));
  const DeviceKeys keys(cpu.borrow(&memory[2], DType::u64, 2));
  CHECK(refusal([&] { fill(out, Normal{}, keys); }).starts_with("the key shares"));
}

/// A sampler that accepts nothing unless its parameter is above 0.
struct Picky {
  Param share;

  static Description describe() { return {"picky", {{"share", &Picky::share}}}; }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    return {unit(draws[0]), unit(draws[0]) < share.as<Real>()};
  }
};

TEST_CASE("a sampler that never accepts ends with a marker") {
  const Device device = Device::best();
  const Buffer<u32> status = device.upload(std::vector<u32>{0});
  const Buffer<float> out = device.empty<float>(2);
  fill(out, Picky{0}, key);
  CHECK(std::isnan(out.read()[1]));
  fill(out, Picky{device.upload(std::vector{0.01F, -1.0F})}, key, {.status = status});
  CHECK(out.read()[0] < 0.01F);
  CHECK(std::isnan(out.read()[1]));
  CHECK_THROWS_AS(check_status(status, Picky{}), InputError);
}

}  // namespace
}  // namespace variate
