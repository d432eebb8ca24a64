// What WebGPU's limits and its way of binding memory could break.

#include <algorithm>
#include <numeric>
#include <thread>

#include <doctest/doctest.h>

#include "tests/runtime/awkward_kernels.hpp"
#include "tests/runtime/webgpu/tools.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/runtime/backends/webgpu/webgpu_backend.hpp"
#include "variate/variate.hpp"

namespace variate::test {
namespace {

constexpr Key key{1, 2};

void on_webgpu(const std::function<void(const Device&)>& test) {
  if (const std::optional<Device> device = webgpu_device()) {
    test(*device);
  }
}

/// And again with limits so low that small buffers have pages and blocks.
void with_any_limits(const std::function<void(const Device&)>& test) {
  on_webgpu([&](const Device& device) {
    test(device);
    static const Device cramped(runtime::make_webgpu(1024, 2500));
    INFO("with small limits");
    test(cramped);
  });
}

template <class T>
std::vector<T> counting(std::size_t size) {
  std::vector<T> values(size);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

TEST_CASE("webgpu: awkward names, literals and integer edges give the interpreter's results") {
  on_webgpu([](const Device& device) {
    for (const Experiment& experiment : awkward_kernels()) {
      CHECK_MESSAGE(gives_interpreters_results(experiment, device),
                    experiment.kernel.program().name());
    }
  });
}

TEST_CASE("webgpu: bytes are written and read at any offset, and no others change") {
  with_any_limits([](const Device& device) {
    std::vector<u8> expected = counting<u8>(5001);
    const Buffer<u8> buffer = device.upload(expected);
    for (const u64 first : {0, 1, 3, 2045, 4990}) {
      for (const u64 size : {1, 2, 4, 7, 11}) {
        const std::vector<u8> part(size, static_cast<u8>(first + 7 * size));
        buffer.slice(first, size).write(part);
        std::ranges::copy(part, &expected[first]);
        CHECK(buffer.slice(first, size).read() == part);
        CHECK(buffer.read() == expected);
      }
    }
  });
}

template <class T>
void check_sharing(const Device& device) {
  const Kernel kernel("add", [](In<T> a, In<T> b, Out<T> sum) {
    const Value<u64> i = global_index() * 3;
    if_(i < sum.size(), [&] { sum.store_line(i, a.load_line(i, 3) + b.load_line(i, 3)); });
  });
  const auto run = [&](const Device& on) {
    constexpr u64 size = 1500 / sizeof(T) / 3 * 3;
    const Buffer<T> whole = on.upload(counting<T>(3 * size + 9));
    const Buffer<T> first = whole.slice(1, size);
    const Buffer<T> last = whole.slice(2 * size + 6, size);
    on.launch(kernel, size / 3, first, first, first);
    on.launch(kernel, size / 3, first, whole.slice(size + 3, size), last);
    on.launch(kernel, 1, whole.slice(0, 0), on.empty<T>(0), on.empty<T>(0));
    return whole.read();
  };
  const bool same = run(device) == run(reference());
  CHECK_MESSAGE(same, name_of(dtype_of<T>()));
}

TEST_CASE("webgpu: one memory may be given to a launch many times, and a buffer may be empty") {
  with_any_limits([](const Device& device) {
    check_sharing<u8>(device);
    check_sharing<i32>(device);
    check_sharing<u64>(device);
  });
}

TEST_CASE("webgpu: a barrier that depends on a slice of the output's buffer is refused for that") {
  on_webgpu([](const Device& device) {
    const Kernel kernel("wait", [] {
      const auto turns = In<u32>::declare("turns");
      const auto out = Out<u32>::declare("out");
      if_(turns[0] > 0, [] { barrier(); });
      if_(global_index() == 0, [&] { out[0] = 7; });
    });
    const Buffer<u32> whole = device.upload(std::vector<u32>{1, 2});
    CHECK_THROWS_WITH_AS(device.launch(kernel, 1, whole.slice(0, 1), whole.slice(1, 1)),
                         doctest::Contains("'turns', which lies in the same buffer"), InputError);
    device.launch(kernel, 1, device.upload(std::vector<u32>{1}), whole.slice(1, 1));
    CHECK(whole.read() == std::vector<u32>{1, 7});
  });
}

TEST_CASE("webgpu: more than 65,535 workgroups each run once") {
  on_webgpu([](const Device& device) {
    constexpr u32 count = 2 * 65535 + 2;
    const Kernel kernel({.name = "count", .workgroup_size = 1}, [](InOut<u32> out) {
      out[global_index()].atomic(Atomic::add, workgroup_index());
    });
    const Buffer<u32> out = device.upload(std::vector<u32>(count + 9));
    device.launch(kernel, count, out);
    std::vector<u32> expected = counting<u32>(count);
    expected.resize(count + 9);
    const bool same = out.read() == expected;
    CHECK(same);
  });
}

TEST_CASE("webgpu: a kernel reaches all of a buffer that is past the default limits") {
  on_webgpu([](const Device& device) {
    constexpr u64 stride = (u64{1} << 25) - 1;
    const Kernel kernel({.name = "far", .workgroup_size = 10}, [](Out<u8> out) {
      out[global_index() * stride] = cast<u8>(global_index() + 1);
    });
    const Buffer<u8> out = device.empty<u8>(9 * stride + 4).slice(3, 9 * stride + 1);
    device.launch(kernel, 10, out);
    for (u64 k = 0; k < 10; ++k) {
      CHECK(out.slice(k * stride, 1).read()[0] == k + 1);
    }
  });
}

void check_fill(const Device& device, const Distribution& distribution, DType dtype, u64 size) {
  const AnyBuffer out = device.empty(dtype, size + 3).slice(3, size);
  fill(out, distribution, key, {.first = 5});
  const Bytes expected =
      bytes_of(filled(Device::open("cpu"), distribution, dtype, size, key, {.first = 5}));
  const bool same = bytes_of(out) == expected;
  CHECK(same);
}

TEST_CASE("webgpu: a fill may have more pages than a kernel has bindings") {
  with_any_limits([](const Device& device) {
    check_fill(device, Uniform{}, DType::f16, 40'001);
    const Buffer<u32> out = device.empty<u32>(20'001);
    out.fill(7);
    const bool same = out.read() == std::vector<u32>(out.size(), 7);
    CHECK(same);
  });
}

TEST_CASE("webgpu: a fill of 1 GiB" * doctest::test_suite("long") * doctest::skip()) {
  on_webgpu([](const Device& device) { check_fill(device, Uniform{}, DType::f32, 1 << 28); });
}

TEST_CASE("webgpu: threads launch, read and compile at once") {
  on_webgpu([](const Device& device) {
    std::array<u32, 4> totals = {};
    {
      std::vector<std::jthread> threads;
      threads.reserve(totals.size());
      for (u32& total : totals) {
        threads.emplace_back([&] {
          const Kernel add({.name = "add", .workgroup_size = 1},
                           [](InOut<u32> sum, Value<u32> x) { sum[0] += x; });
          const Buffer<u32> sum = device.upload<u32>({0});
          for (u32 k = 1; k <= 100; ++k) {
            device.launch(add, 1, sum, k);
          }
          total = sum.read()[0];
        });
      }
    }
    CHECK(std::ranges::count(totals, 5050) == 4);
  });
}

TEST_CASE("webgpu: what it cannot do is an error, and the device goes on working") {
  on_webgpu([](const Device& device) {
    std::array<u32, 4> host = {};
    CHECK_THROWS_WITH_AS(device.empty<u8>(u64{1} << 50), doctest::Contains("out of memory"), Error);
    CHECK_THROWS_AS(device.borrow(std::span<u32>(host)), InputError);
    CHECK_THROWS_AS(Device::open("webgpu:99"), InputError);
    CHECK_THROWS_WITH_AS(fill(device.empty<double>(4), Normal{}, key), doctest::Contains("f64"),
                         InputError);
    CHECK(device.upload<u32>({1, 2}).read() == std::vector<u32>{1, 2});
  });
}

}  // namespace
}  // namespace variate::test
