// A marker that is not NaN would pass for a value, so the device reports it.

#include <cmath>

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

using doctest::Contains;

constexpr Key key{3, 4};
constexpr const char* nothing = "nothing was thrown";

/// From the work, or else from waiting for it. The device must then be as good as before.
doctest::String error_of(const Device& device, const std::function<void()>& work) {
  const std::string message = test::input_error([&] {
    work();
    device.synchronize();
  });
  CHECK_NOTHROW(device.synchronize());
  return message.c_str();
}

TEST_CASE("a bad element of a tensor is an error, unless its marker is NaN or there is a status") {
  std::vector<Device> devices = test::compiled_devices();
  devices.push_back(test::reference());
  for (const Device& device : devices) {
    INFO(test::label(device));
    const auto error = [&](DType dtype, float p, const FillOptions& options = {}) {
      const Bernoulli coin{device.upload(std::vector<float>{0.5, p})};
      return error_of(device, [&] { fill(device.empty(dtype, 2), coin, key, options); });
    };
    CHECK(error(DType::boolean, NAN) == Contains("bernoulli: p must be from 0 to 1"));
    CHECK(error(DType::boolean, 1) == nothing);
    CHECK(error(DType::f32, NAN) == nothing);
    const Buffer<u32> status = device.upload(std::vector<u32>{0, 0});
    CHECK(error(DType::boolean, NAN, {.status = status}) == nothing);
    CHECK(status.read() == std::vector<u32>{1, 0});

    const Bernoulli coin{device.upload(std::vector<float>{2})};
    const Buffer<bool> out = device.empty<bool>(1);
    const auto fill_and_read = [&] {
      fill(out, coin, key);
      out.read();
    };
    CHECK_THROWS_AS(fill_and_read(), InputError);
  }
}

TEST_CASE("each kind of fill reports its bad elements") {
  const Device device = Device::best();
  const auto error = [&](const Distribution& distribution, const Shape& shape) {
    const AnyTensor out(device.empty<i32>(element_count(shape)), shape);
    return error_of(device, [&] { PreparedFill(out, distribution).launch(out, key); });
  };
  const auto tensor = [&](const std::vector<float>& values) { return device.upload(values); };
  CHECK(error(Poisson{tensor({1, 3e9})}, {2}) == Contains("do not suit each other or the dtype"));
  CHECK(error(Poisson{tensor({1, -1})}, {3, 2}) == Contains("lam must be"));
  CHECK(error(Categorical{tensor({0, NAN})}, {1}) == Contains("categorical: logits must be"));
  CHECK(error(Choice{tensor({1, 0, 0})}, {2}) == Contains("choice: "));
  CHECK(error(Multinomial{5, tensor({0.5, 0.1})}, {2}) == Contains("multinomial: "));
}

TEST_CASE("a draw in a kernel reports its marker, unless the kernel allows that") {
  const Device device = Device::best();
  const auto error = [&](float lam, bool by_stream, bool allows_markers) {
    const Kernel kernel({.name = "jumps", .workgroup_size = 1, .allows_markers = allows_markers},
                        [&](Out<i32> out, Value<float> mean, KeyArg arg) {
                          if_(global_index(Axis::x) == 0, [&] {
                            out[0] = by_stream ? RandomStream(arg, 0).next<i32>(Poisson{mean})
                                               : draw<i32>(Poisson{mean}, arg, 0);
                          });
                        });
    CHECK(emit(kernel, Target::ir).find("error") == std::string::npos);
    const auto launch = [&](const Kernel& some) {
      return error_of(device, [&] { device.launch(some, 1, device.empty<i32>(1), lam, key); });
    };
    CHECK(launch(kernel.checked()) == launch(kernel));
    return launch(kernel);
  };
  for (const bool by_stream : {false, true}) {
    CHECK(error(-1, by_stream, false) == Contains("a draw in the kernel 'jumps' failed"));
    CHECK(error(1, by_stream, false) == nothing);
    CHECK(error(-1, by_stream, true) == nothing);
  }
}

TEST_CASE("a table with more entries than the dtype can number is reported") {
  const Device device = test::reference();
  const Kernel kernel({.name = "pick", .workgroup_size = 1}, [](Out<u8> out, In<u64> table) {
    out[0] = draw<u8>(Discrete{DiscreteTable(table, DiscreteMethod::cdf)}, KeyArg{1, 2}, 0);
  });
  const auto error = [&](std::size_t entries) {
    const auto table = Weights(std::vector<double>(entries, 1)).table(DiscreteMethod::cdf, device);
    return error_of(device, [&] { device.launch(kernel, 1, device.empty<u8>(1), table); });
  };
  CHECK(error(256) == nothing);
  CHECK(error(257) == Contains("did not suit its dtype"));
}

TEST_CASE("a draw beyond its engine's streams is reported") {
  const Device device = test::reference();
  const Engine& engine = find_engine("threefry2x32_20");
  const Kernel kernel({.name = "k", .workgroup_size = 1}, [&](Out<float> out, KeyArg arg) {
    out[0] = draw<float>(Normal{}, arg, 0, engine);
  });
  const auto error = [&](u64 stream) {
    return error_of(device,
                    [&] { device.launch(kernel, 1, device.empty<float>(1), Key{1, stream}); });
  };
  const u64 streams = u64{1} << engine.stream_bits;
  CHECK(error(streams - 1) == nothing);
  CHECK(error(streams) == Contains("beyond its engine's"));
}

struct Stubborn {
  static Description describe() { return {.name = "stubborn", .output = Output::count}; }
  Attempt operator()(const AnyDraws& draws) const {
    return {draws.word32(0), (draws.word32(0) | 1) == 0};
  }
};

TEST_CASE("a sampler of counts that never accepts is an error") {
  const Device device = Device::best();
  const Buffer<i32> out = device.empty<i32>(1);
  CHECK(error_of(device, [&] { fill(out, Stubborn{}, key); }) == Contains("never accepted"));
  const Kernel kernel({.name = "k", .workgroup_size = 1},
                      [](Out<i32> y) { y[0] = draw<i32>(Stubborn{}, KeyArg{1, 2}, 0); });
  CHECK(error_of(device, [&] { device.launch(kernel, 1, out); }) == Contains("never accepted"));
}

}  // namespace
}  // namespace variate
