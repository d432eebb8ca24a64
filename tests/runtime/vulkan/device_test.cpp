#include <fstream>
#include <numeric>
#include <sstream>

#include <doctest/doctest.h>

#include "tests/runtime/vulkan/vulkan_device.hpp"
#include "tests/support/samples.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/backends/vulkan/vulkan_backend.hpp"
#include "variate/runtime/compile/cache/cache.hpp"

namespace variate::test {
namespace {

void on_vulkan(const std::function<void(const Device&)>& test) {
  if (const std::optional<Device> device = vulkan_device()) {
    test(*device);
  }
}

Kernel counting(int workgroup_size = 64, u32 step = 1) {
  return {{.name = "counting", .workgroup_size = workgroup_size},
          [&](Out<u32> out, Value<u32> first) {
            const Value<u64> i = global_index();
            if_(i < out.size(), [&] { out[i] = first + cast<u32>(i) * step; });
          }};
}

std::vector<u32> count_from(u32 first, std::size_t size) {
  std::vector<u32> values(size);
  std::iota(values.begin(), values.end(), first);
  return values;
}

bool is_loaded(std::string_view library) {
  std::stringstream maps;
  maps << std::ifstream("/proc/self/maps").rdbuf();
  return maps.view().find(library) != std::string::npos;
}

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

TEST_CASE("vulkan: more workgroups than one dispatch takes") {
  on_vulkan([](const Device& device) {
    const Buffer<u32> out = device.empty<u32>(u64{2} * (2 * 65535 + 7));
    device.launch(counting(2), out.size(), out, 5U);
    CHECK((out.read() == count_from(5, out.size())));
  });
}

TEST_CASE("vulkan: a buffer past 128 MiB is reached at its end, and copied in parts") {
  on_vulkan([](const Device& device) {
    constexpr u64 size = (u64{1} << 25) + 1001;
    const Buffer<u32> whole = device.empty<u32>(size);
    const Buffer<u32> tail = whole.slice(size - 5'000'001, 5'000'001);
    std::vector<u32> expected = count_from(0, tail.size());
    tail.write(expected);
    const Kernel mark({.name = "mark", .workgroup_size = 1},
                      [](Out<u32> out) { out[out.size() - 2] = 77; });
    device.launch(mark, 1, whole);
    expected[expected.size() - 2] = 77;
    CHECK((tail.read() == expected));
  });
}

TEST_CASE("vulkan: host memory is borrowed at any address") {
  on_vulkan([](const Device& device) {
    std::vector<u32> values(5000);
    const Buffer<u32> borrowed = device.borrow(std::span(values).subspan(1, 4998));
    device.launch(counting(), borrowed.size(), borrowed, 1U);
    device.synchronize();
    std::vector<u32> expected = count_from(0, 5000);
    expected.back() = 0;
    CHECK(values == expected);
    CHECK(borrowed.read() == count_from(1, 4998));
  });
}

TEST_CASE("vulkan: what a device lacks is refused by name, and it works afterwards") {
  on_vulkan([](const Device& device) {
    const Device poor(runtime::make_vulkan(0, {.lacking = {"Float64"}}));
    CHECK_FALSE(poor.info().has_f64);
    const Kernel doubles("doubles", [](InOut<double> x) { x[0] *= 3; });
    CHECK(has(input_error([&] { poor.prepare(doubles); }), "needs f64"));
    CHECK(has(input_error([&] { Device::open("vulkan:99"); }), "there is no device vulkan:99"));
    CHECK_THROWS_WITH_AS(poor.empty<u8>(u64{1} << 50), doctest::Contains("out of memory"), Error);
    if (device.info().is_software) {
      const Kernel greedy("greedy", [](Out<u32> out) {
        const Shared<u32> tile("tile", max_shared_bytes / 4);
        tile[0] = 1;
        out[0] = tile[0];
      });
      CHECK(has(input_error([&] { poor.prepare(greedy); }), "49152 bytes of shared memory"));
    }
    const Buffer<u32> out = poor.empty<u32>(9);
    poor.launch(counting(), 9, out, 2U);
    CHECK(out.read() == count_from(2, 9));
  });
}

TEST_CASE("vulkan: a kernel that was compiled before comes from the cache") {
  on_vulkan([](const Device& device) {
    device.prepare(counting(32));
    const u64 compiles = runtime::cache_counters().compiles;
    const Buffer<u32> out = device.empty<u32>(99);
    device.launch(counting(32), out.size(), out, 4U);
    CHECK(out.read() == count_from(4, 99));
    CHECK(runtime::cache_counters().compiles == compiles);
  });
}

TEST_CASE("vulkan: the clock runs, and survives work that throws") {
  on_vulkan([](const Device& device) {
    const Buffer<u32> out = device.empty<u32>(1 << 16);
    CHECK_THROWS_AS(device.time([] { throw InputError("stop"); }), InputError);
    CHECK(device.time([&] { device.launch(counting(), out.size(), out, 0U); }) > 0);
  });
}

TEST_CASE("vulkan: the CPU's LLVM and the driver's share the process") {
  on_vulkan([](const Device& device) {
    for (const int workgroup_size : {3, 5}) {
      for (const Device& each : {device, Device::open("cpu")}) {
        const Buffer<u32> out = each.empty<u32>(99);
        each.launch(counting(workgroup_size), out.size(), out, 8U);
        CHECK(out.read() == count_from(8, 99));
      }
    }
  });
}

TEST_CASE("vulkan: software is never the default, and CI runs under the validation layer") {
  on_vulkan([](const Device& /*device*/) {
    CHECK_FALSE(Device::best().info().is_software);
    if (is_ci()) {
      CHECK(is_loaded("libVkLayer_khronos_validation"));
    }
  });
}

}  // namespace
}  // namespace variate::test
