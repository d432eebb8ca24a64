// Long runs, exits and forks, on every device.

#include <algorithm>
#include <cstdlib>
#include <thread>

#include <dlfcn.h>
#include <doctest/doctest.h>
#include <malloc.h>

#include "tests/runtime/cache/fixture.hpp"
#include "tests/runtime/counter.hpp"
#include "tests/support/alone.hpp"
#include "tests/support/devices.hpp"
#include "variate/runtime/support/per_thread.hpp"

namespace variate::test {
namespace {

/// Without the CPU's variants.
std::vector<Device> one_of_each() {
  std::vector<Device> devices;
  for (const Device& device : compiled_devices()) {
    const auto is_alike = [&](const Device& other) {
      return other.info().name == device.info().name;
    };
    if (std::ranges::none_of(devices, is_alike)) {
      devices.push_back(device);
    }
  }
  return devices;
}

i64 bytes_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<i64>(heap.uordblks + heap.hblkhd);
}

void launch_and_drop(const Device& device, u32 launches, u32 kernels) {
  const Buffer<u32> count = device.upload(std::vector<u32>{0});
  const Kernel kernel = counter(1);
  for (u32 k = 0; k < launches; ++k) {
    device.launch(kernel, 1, count);
  }
  for (u32 k = 0; k < kernels; ++k) {
    device.launch(counter(1), 1, device.empty<u32>(1 << 16));
  }
  CHECK(count.read()[0] == launches);
}

/// A driver's pools grow in steps now and then, but a leak shows in every round.
void check_flat_memory(const Device& device, u32 launches, u32 kernels) {
  INFO(label(device));
  constexpr u32 rounds = 4;
  const i64 flat = std::max<i64>(8 * launches / rounds, 50'000);
  i64 least = flat;
  // Under wgpu, NVIDIA's pools of commands take more than 100,000 launches to reach their size.
  for (u32 round = 0; round < (least < flat ? rounds : 3 * rounds); ++round) {
    const i64 before = bytes_in_use();
    launch_and_drop(device, launches / rounds, kernels / rounds);
    least = std::min(least, bytes_in_use() - before);
  }
  CHECK(least < flat);
}

TEST_CASE("memory stays flat over many launches, kernels and buffers") {
  for (const Device& device : one_of_each()) {
    const bool is_slow = device.info().is_software;
    check_flat_memory(device, is_slow ? 5000 : 100'000, is_slow ? 32 : 1000);
  }
}

TEST_CASE("memory stays flat over 100,000 launches and 1,000 kernels on software drivers too" *
          doctest::test_suite("long") * doctest::skip()) {
  for (const Device& device : one_of_each()) {
    check_flat_memory(device, 100'000, 1000);
  }
}

TEST_CASE("of a kernel that is dropped, no more stays than its binary in the cache") {
  // A binary's size depends on the CPU, so the cache is emptied, and has to be this test's own.
  const runtime::CacheFixture cache;
  if (!is_alone({{"VARIATE_CACHE_DIR", cache.settings.folder}})) {
    return;
  }
  const Device cpu = Device::open("cpu");
  const Buffer<u32> count = cpu.upload(std::vector<u32>{0});
  constexpr int kernels = 40;
  u32 step = 1000;
  std::array<i64, 3> growth{};
  for (i64& bytes : growth) {
    const i64 before = bytes_in_use();
    for (int k = 0; k < kernels; ++k) {
      cpu.launch(counter(++step), 1, count);
    }
    cpu.synchronize();
    runtime::clear_cache();
    bytes = bytes_in_use() - before;
  }
  CHECK(std::ranges::min(growth) < kernels * 100);
}

TEST_CASE("a process exits cleanly with work queued") {
  if (!is_alone()) {
    return;
  }
  // These outlive the exit handler, as a user's globals may.
  static std::optional<Kernel> kernel;
  static std::vector<Buffer<u32>> buffers;
  kernel = counter(1);
  for (const Device& device : one_of_each()) {
    device.prepare(*kernel);
    buffers.push_back(device.empty<u32>(1 << 18));
  }
  for (int turn = 0; turn < 5; ++turn) {
    for (const Buffer<u32>& buffer : buffers) {
      buffer.device().launch(*kernel, buffer.size(), buffer);
    }
  }
}

/// Runs its work after the thread's later objects are gone.
struct AtThreadsEnd {
  std::function<void()> work;
  ~AtThreadsEnd() { work(); }
};

TEST_CASE("a thread's last destructor may still launch") {
  const Kernel rows({.name = "rows", .workgroup_size = {2, 2}},
                    [](Out<u32> out) { out[global_index()] = workgroup_count(Axis::y); });
  for (const Device& device : one_of_each()) {
    const Buffer<u32> out = device.empty<u32>(12);
    int kept = -1;
    std::thread([&] {
      thread_local const AtThreadsEnd last{[&] {
        device.launch(rows, {2, 6}, out);
        kept = runtime::per_thread<AtThreadsEnd, std::optional<int>>().value_or(0);
      }};
      device.launch(rows, {2, 2}, out);
      runtime::per_thread<AtThreadsEnd, std::optional<int>>() = 1;
    }).join();
    CHECK(out.read() == std::vector<u32>(12, 3));
    CHECK(kept == 0);
  }
}

TEST_CASE("bools can be uploaded as they are read") {
  const std::vector<bool> flags = {true, false, true};
  CHECK(reference().upload(flags).read() == flags);
}

TEST_CASE("a forked child is refused its parent's GPU, may drop what is on it, and harms nothing") {
  for (const Device& device : one_of_each()) {
    if (device.info().kind != DeviceKind::gpu) {
      continue;
    }
    INFO(label(device));
    std::optional<Kernel> kernel = counter(1);
    std::optional<Buffer<u32>> x = device.upload(std::vector<u32>(1 << 16));
    device.launch(*kernel, x->size(), *x);
    const auto read_and_drop = [&] {
      try {
        x->read();
      } catch (const Error& error) {
        kernel.reset();
        x.reset();
        return std::string_view(error.what()).find("after a fork") != std::string_view::npos;
      }
      return false;
    };
    CHECK(in_child(read_and_drop) == 0);
    CHECK(x->read().back() == 1);
  }
}

TEST_CASE("the CPU works where the host has another LLVM in the global scope") {
  if (!is_alone({{"VARIATE_CACHE_MAX_MB", "0"}})) {
    return;
  }
  const auto load = [](const char* name) {
    return dlopen(name, RTLD_NOW | RTLD_GLOBAL) != nullptr;
  };
  const bool has_another =
      std::ranges::any_of(std::array{"libLLVM-15.so.1", "libLLVM-14.so.1"}, load);
  CHECK_MESSAGE((has_another || !is_ci()), "Mesa's LLVM is missing");
  CHECK(is_usable(Device::open("cpu")));
}

TEST_CASE("the CPU's options do not make a second device of another") {
  for (const Device& device : {reference(), one_of_each().front()}) {
    const std::string& name = device.info().name;
    CHECK((Device::open(name, {.threads = 3}) == device) == (name != "cpu"));
  }
}

}  // namespace
}  // namespace variate::test
