// The CUDA runtime, on a GPU. What kernels compute is tested for all devices alike, elsewhere.

#include <bit>
#include <optional>
#include <thread>

#include <doctest/doctest.h>

#include "variate/ir/front/front.hpp"
#include "variate/runtime/backends/backends.hpp"
#include "variate/runtime/backends/stream_gpu/memory.hpp"
#include "variate/runtime/compile/cache/cache.hpp"
#include "variate/runtime/support/shared_library.hpp"

namespace variate::runtime {
namespace {

using doctest::Contains;

std::optional<Device> gpu() {
  const DeviceInfo first = list_devices("cuda").front();
  if (!first.problem.empty()) {
    MESSAGE("skipped: ", first.problem);
    return std::nullopt;
  }
  return Device::open(first.name);
}

Kernel add_kernel() {
  return {"add", [](InOut<u32> x, Value<u32> step) {
            const Value<u64> i = global_index();
            if_(i < x.size(), [&] { x[i] += step; });
          }};
}

TEST_CASE("cuda device: opening one that cannot be used gives the reason that the list gives") {
  const std::vector<DeviceInfo> devices = list_devices("cuda");
  if (devices.front().problem.empty()) {
    CHECK_THROWS_WITH_AS(Device::open("cuda:999"), Contains("the last is cuda:"), InputError);
  } else {
    CHECK_THROWS_WITH_AS(Device::open("cuda"), devices.front().problem.c_str(), Error);
  }
}

TEST_CASE("cuda device: scalars of every size and slices reach the kernel") {
  const std::optional<Device> device = gpu();
  if (!device) {
    return;
  }
  const Kernel kernel("mixed", [](Value<i8> a, Out<double> out, Value<bool> b, Value<u16> c,
                                  Value<double> d, In<float> empty, Value<float> e) {
    out.store_line(0, {cast<double>(a), cast<double>(b), cast<double>(c), d, cast<double>(e),
                       cast<double>(out.size() + empty.size())});
  });
  Buffer<double> out = device->upload(std::vector<double>(8, 9));
  device->launch(kernel, 1, i8{-3}, out.slice(1, 6), true, u16{60'000}, 0.1,
                 device->empty<float>(0), 2.5F);
  CHECK(out.read() == std::vector<double>{9, -3, 1, 60'000, 0.1, 2.5, 6, 9});
}

TEST_CASE("cuda device: the smallest i16 is still negative after abs or negation") {
  const std::optional<Device> device = gpu();
  if (!device) {
    return;
  }
  const Kernel kernel("negate", [](In<i16> in, Out<i32> out) {
    out[0] = cast<i32>(abs(in[0]));
    out[1] = cast<i32>(-in[1]);
    out[2] = cast<i32>(cast<i16>(-cast<i32>(in[2])));
    out[3] = cast<i32>(bit_cast<i16>(-bit_cast<u16>(in[3])));
  });
  const Buffer<i32> out = device->empty<i32>(4);
  device->launch(kernel, 1, device->upload(std::vector<i16>(4, -32768)), out);
  CHECK(out.read() == std::vector<i32>(4, -32768));
}

TEST_CASE("cuda device: threads launch at once, and a new scalar compiles nothing") {
  const std::optional<Device> device = gpu();
  if (!device) {
    return;
  }
  const Kernel kernel = add_kernel();
  const Buffer<u32> x = device->upload(std::vector<u32>(1000));
  device->prepare(kernel);
  const u64 compiles = cache_counters().compiles;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (u32 step = 1; step <= 1000; ++step) {
        device->launch(kernel, x.size(), x, step);
      }
    });
  }
  threads.clear();
  CHECK(x.read() == std::vector<u32>(1000, 4 * 500'500));
  CHECK(cache_counters().compiles == compiles);
}

TEST_CASE("cuda device: a kernel and a buffer may be dropped with their work queued") {
  const std::optional<Device> device = gpu();
  if (!device) {
    return;
  }
  const Buffer<u32> x = device->upload(std::vector<u32>(1000));
  for (int turn = 0; turn < 1000; ++turn) {
    device->launch(add_kernel(), x.size(), x, 1U);
  }
  device->launch(add_kernel(), 1 << 24, device->empty<u32>(1 << 24), 1U);
  CHECK(x.read() == std::vector<u32>(1000, 1000));
}

TEST_CASE("cuda device: a launch may pass 2^32 invocations, and is timed") {
  const std::optional<Device> device = gpu();
  if (!device) {
    return;
  }
  constexpr u64 last = (u64{1} << 32) + 255;
  const Kernel kernel(
      "far", [&](Out<u64> out) { if_(global_index() >= last, [&] { out[0] = global_index(); }); });
  const Buffer<u64> out = device->upload(std::vector<u64>{0});
  CHECK(device->time([&] { device->launch(kernel, last + 1, out); }) > 0);
  CHECK(out.read()[0] == last);
}

TEST_CASE("cuda device: running out of memory is an error that leaves it usable") {
  const std::optional<Device> device = gpu();
  if (!device) {
    return;
  }
  CHECK_THROWS_WITH_AS(device->empty<u8>(u64{1} << 42), Contains("out of memory: 4194304 MiB"),
                       Error);
  CHECK(device->upload(std::vector<u32>{7}).read()[0] == 7);
}

TEST_CASE("cuda device: only its own memory is borrowed, and that stays the caller's") {
  const std::optional<Device> device = gpu();
  if (!device) {
    return;
  }
  const Buffer<u32> owner = device->upload(std::vector<u32>(10, 1));
  const auto* memory = static_cast<const stream_gpu::DeviceMemory*>(owner.argument().memory);
  const std::span whole(std::bit_cast<u32*>(memory->address()), 10);
  device->launch(add_kernel(), 2, device->borrow(whole.last(2)), 4U);
  CHECK(owner.slice(7, 3).read() == std::vector<u32>{1, 5, 5});

  std::vector<u32> on_host(4);
  CHECK_THROWS_WITH_AS(device->borrow(std::span(on_host)), Contains("CUDA did not allocate it"),
                       InputError);
  CHECK_THROWS_WITH_AS(device->borrow(whole.data(), DType::u32, u64{1} << 40),
                       Contains("its allocation ends after"), InputError);
}

TEST_CASE("cuda device: the thread's current context is left alone") {
  const std::optional<Device> device = gpu();
  if (!device) {
    return;
  }
  const Buffer<u32> x = device->upload(std::vector<u32>{1});
  device->time([&] { device->launch(add_kernel(), 1, x, 1U); });
  int not_a_context = 0;
  void* current = &not_a_context;
  const SharedLibrary driver("the CUDA driver", {"libcuda.so.1"}, "install it");
  REQUIRE(driver.get<int(void**)>("cuCtxGetCurrent")(&current) == 0);
  CHECK(current == nullptr);
}

}  // namespace
}  // namespace variate::runtime
