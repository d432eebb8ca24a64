// The HIP runtime, on the stand-in for AMD's library. CTest runs these as `hip_runtime`.

#include <bit>

#include <doctest/doctest.h>

#include "tests/runtime/awkward_kernels.hpp"
#include "tests/runtime/counter.hpp"
#include "tests/runtime/replaced.hpp"
#include "tests/support/alone.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/backends/backends.hpp"
#include "variate/runtime/backends/hip/driver.hpp"
#include "variate/runtime/interop/dlpack.hpp"

namespace variate::runtime {
namespace {

using doctest::Contains;
using hip::driver;
using stream_gpu::Result;

Kernel add_kernel() {
  return {"add", [](InOut<u32> x, Value<u32> step) {
            const Value<u64> i = global_index();
            if_(i < x.size(), [&] { x[i] += step; });
          }};
}

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  REQUIRE(driver().memory_get_info(&free, &total) == Result::success);
  return free;
}

TEST_SUITE("hip stand-in" * doctest::skip()) {
  TEST_CASE("hip device: each is listed, with the reason if it cannot be used") {
    const std::vector<DeviceInfo> devices = list_devices("hip");
    REQUIRE(devices.size() == 3);
    CHECK(devices[0].description == "Stand-in 0, 104 multiprocessors");
    CHECK(devices[0].architecture == "gfx90a");
    CHECK(devices[1].name == "hip:1");
    CHECK(devices[1].problem.empty());
    CHECK(devices[2].problem.c_str() == Contains("does not know the architecture 'gfx9999'"));
    CHECK_THROWS_WITH_AS(Device::open("hip:2"), devices[2].problem.c_str(), Error);
    CHECK_THROWS_WITH_AS(Device::open("hip:3"), Contains("the last is hip:2"), InputError);
  }

  TEST_CASE("hip device: scalars of every size and slices reach the kernel") {
    const Device device = Device::open("hip");
    const Kernel kernel("mixed", [](Value<i8> a, Out<double> out, Value<bool> b, Value<u16> c,
                                    Value<double> d, In<float> empty, Value<float> e) {
      out.store_line(0, {cast<double>(a), cast<double>(b), cast<double>(c), d, cast<double>(e),
                         cast<double>(out.size() + empty.size())});
    });
    const Buffer<double> out = device.upload(std::vector<double>(8, 9));
    device.launch(kernel, 1, i8{-3}, out.slice(1, 6), true, u16{60'000}, 0.1,
                  device.empty<float>(0), 2.5F);
    CHECK(out.read() == std::vector<double>{9, -3, 1, 60'000, 0.1, 2.5, 6, 9});
  }

  TEST_CASE("hip device: two run one kernel, and the thread's own device is left alone") {
    const Kernel kernel = add_kernel();
    for (const char* name : {"hip:1", "hip:0"}) {
      REQUIRE(driver().set_device(2) == Result::success);
      const Device device = Device::open(name);
      const Buffer<u32> x = device.upload(std::vector<u32>{1});
      CHECK(device.time([&] { device.launch(kernel, 1, x, 2U); }) > 0);
      CHECK(x.read()[0] == 3);
      int current = 0;
      driver().get_device(&current);
      CHECK(current == 2);
    }
    driver().set_device(0);
  }

  TEST_CASE("hip device: a kernel and a buffer may be dropped with their work queued") {
    const Device device = Device::open("hip");
    const Buffer<u32> x = device.upload(std::vector<u32>(300));
    const std::size_t free = free_bytes();
    const Kernel kept = add_kernel();
    for (int turn = 0; turn < 10; ++turn) {
      device.launch(add_kernel(), x.size(), x, 1U);
      device.launch(kept, 1000, device.empty<u32>(1000), 1U);
    }
    CHECK(x.read() == std::vector<u32>(300, 10));
    CHECK(free_bytes() == free);
  }

  TEST_CASE("hip device: a launch of 2^32 invocations or more is made in parts") {
    const Device device = Device::open("hip");
    const Kernel kernel("ends", [](InOut<u32> seen) {
      if_(local_index() == 0,
          [&] { seen[seen[0].atomic(Atomic::add, 1) + 1] = workgroup_index(); });
    });
    const Buffer<u32> seen = device.upload(std::vector<u32>(6));
    device.launch(kernel, (u64{1} << 32) + 256, seen);
    // The stand-in runs only the ends of a large part.
    constexpr u32 part = (1 << 24) - 1;
    CHECK(seen.read() == std::vector<u32>{4, 0, part - 1, part, part + 1, 0});
  }

  TEST_CASE("hip device: running out of memory is an error that leaves no trace") {
    const Device device = Device::open("hip");
    CHECK_THROWS_WITH_AS(device.empty<u8>(u64{1} << 42), Contains("out of memory: 4194304 MiB"),
                         Error);
    CHECK(driver().take_last_error() == Result::success);
    CHECK(device.upload(std::vector<u32>{7}).read()[0] == 7);
  }

  TEST_CASE("hip device: a failed load is an error that leaves no trace, and is tried again") {
    const Device device = Device::open("hip");
    const Kernel kernel = test::counter(3);
    {
      const test::Replaced failing(driver().module_load, [](auto... /*arguments*/) {
        stream_gpu::Address unused = 0;
        return driver().memory_allocate(&unused, u64{1} << 42);
      });
      CHECK_THROWS_WITH_AS(device.prepare(kernel), Contains("; drop some buffers"), Error);
    }
    CHECK(driver().take_last_error() == Result::success);
    const Buffer<u32> x = device.upload(std::vector<u32>{1});
    device.launch(kernel, 1, x);
    CHECK(x.read()[0] == 4);
  }

  TEST_CASE("hip device: a lost one is an error, its objects can be dropped, and others work") {
    const Device device = Device::open("hip");
    std::optional<Buffer<u32>> x = device.upload(std::vector<u32>{1});
    std::optional<Kernel> kernel = test::counter(3);
    device.prepare(*kernel);
    constexpr auto fault = test::giving<Result::illegal_address>;
    const test::Replaced waiting(driver().stream_synchronize, fault);
    const test::Replaced launching(driver().launch, fault);
    const test::Replaced copying(driver().copy_to_host, fault);
    const test::Replaced allocating(driver().memory_allocate, fault);
    const test::Replaced freeing(driver().memory_free, fault);
    const test::Replaced unloading(driver().module_unload, fault);
    const Contains lost("the device is lost");
    CHECK_THROWS_WITH_AS(device.synchronize(), lost, Error);
    CHECK_THROWS_WITH_AS(device.launch(*kernel, 1, *x), lost, Error);
    CHECK_THROWS_WITH_AS(x->read(), lost, Error);
    CHECK_THROWS_WITH_AS(device.empty<u32>(1), lost, Error);
    const test::Replaced looking_up(driver().pointer_get_attribute, fault);
    i64 length = 1;
    const DLTensor tensor{&length, {kDLROCM, 0}, 1, {kDLInt, 64, 1}, &length};
    CHECK_THROWS_WITH_AS(dlpack::borrow(tensor), lost, Error);
    kernel.reset();
    x.reset();
    CHECK(test::is_usable(Device::open("cpu")));
  }

  TEST_CASE("hip device: a forked child is refused it, and frees nothing of its parent's") {
    std::optional<Buffer<u32>> x = Device::open("hip").empty<u32>(1);
    const std::size_t free = free_bytes();
    const auto read_and_drop = [&] {
      try {
        x->read();
      } catch (const Error&) {
        x.reset();
      }
      return !x && free_bytes() == free;
    };
    CHECK(test::in_child(read_and_drop) == 0);
    CHECK(test::in_child([] {
            return list_devices("hip").front().problem.find("fork") != std::string::npos;
          }) == 0);
  }

  TEST_CASE("hip device: awkward names and literals give the interpreter's results") {
    for (const test::Experiment& experiment : test::awkward_names_and_literals()) {
      CHECK_MESSAGE(test::gives_interpreters_results(experiment, Device::open("hip")),
                    experiment.kernel.program().name());
    }
  }

  TEST_CASE("hip device: only its own memory is borrowed, and that stays the caller's") {
    const Device device = Device::open("hip");
    stream_gpu::Address address = 0;
    REQUIRE(driver().memory_allocate(&address, 40) == Result::success);
    const std::span whole(std::bit_cast<u32*>(address), 10);
    device.borrow(whole).write(std::vector<u32>(10, 1));
    device.launch(add_kernel(), 2, device.borrow(whole.last(2)), 4U);
    CHECK(device.borrow(whole.last(3)).read() == std::vector<u32>{1, 5, 5});

    std::vector<u32> on_host(4);
    CHECK_THROWS_WITH_AS(device.borrow(std::span(on_host)), Contains("HIP did not allocate it"),
                         InputError);
    CHECK_THROWS_WITH_AS(device.borrow(&whole[8], DType::u32, 3), Contains("ends after 8 bytes"),
                         InputError);
    CHECK_THROWS_WITH_AS(Device::open("hip:1").borrow(whole), Contains("on GPU 0, not 1"),
                         InputError);
    CHECK(driver().take_last_error() == Result::success);
    CHECK(driver().memory_free(address) == Result::success);
  }
}

}  // namespace
}  // namespace variate::runtime
