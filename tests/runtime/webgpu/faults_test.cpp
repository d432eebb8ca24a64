#include <doctest/doctest.h>

#include "tests/runtime/counter.hpp"
#include "tests/runtime/replaced.hpp"
#include "tests/runtime/webgpu/tools.hpp"
#include "tests/support/alone.hpp"
#include "variate/runtime/backends/backends.hpp"
#include "variate/runtime/backends/webgpu/api.hpp"

namespace variate::test {
namespace {

using doctest::Contains;
using namespace runtime::webgpu;

/// The callbacks that the device was opened with.
DeviceDescriptor opened_with;

Device open_and_listen() {
  static const auto request = api().request_device;
  const Replaced listening(api().request_device,
                           [](Handle adapter, const DeviceDescriptor* descriptor, OnDevice answer) {
                             opened_with = *descriptor;
                             return request(adapter, descriptor, answer);
                           });
  return Device::open("webgpu");
}

TEST_CASE("webgpu faults: a full device stays usable, and a lost one leaves the others so") {
  if (!runtime::list_devices("webgpu").front().problem.empty() || !is_alone()) {
    return;
  }
  const Device device = open_and_listen();
  std::optional<Buffer<u32>> x = device.upload(std::vector<u32>{0});
  {
    static const auto create = api().create_buffer;
    const Replaced full(api().create_buffer, [](Handle on, const BufferDescriptor* descriptor) {
      const OnError& report = opened_with.on_error;
      report.callback(&on, ErrorType::out_of_memory, view("full"), report.user, nullptr);
      return create(on, descriptor);
    });
    CHECK_THROWS_WITH_AS(device.empty<u32>(9), Contains("out of memory"), Error);
    CHECK_THROWS_WITH_AS(x->read(), Contains("out of memory"), Error);
  }
  {
    static const auto create = api().create_buffer;
    static const auto poll = api().poll;
    static bool has_polled = false;
    const Replaced polling(api().poll, [](auto... arguments) {
      has_polled = true;
      return poll(arguments...);
    });
    const Replaced full_until_then(
        api().create_buffer, [](Handle on, const BufferDescriptor* descriptor) {
          if (const OnError& report = opened_with.on_error; !has_polled) {
            report.callback(&on, ErrorType::out_of_memory, view("full"), report.user, nullptr);
          }
          return create(on, descriptor);
        });
    CHECK_NOTHROW(device.empty<u32>(9));
  }
  CHECK(is_usable(device));

  std::optional<Kernel> kernel = counter(1);
  device.launch(*kernel, 1, *x);
  device.synchronize();
  opened_with.on_loss.callback(nullptr, 1, view("unplugged"), opened_with.on_loss.user, nullptr);
  // Given a lost device, these two end the process.
  const Replaced no_poll(api().poll, [](auto... /*arguments*/) -> u32 { std::abort(); });
  const Replaced no_submit(api().submit, [](auto... /*arguments*/) -> u64 { std::abort(); });
  const Contains lost("(unplugged): the device is lost");
  CHECK_THROWS_WITH_AS(device.launch(*kernel, 1, *x), lost, Error);
  CHECK_THROWS_WITH_AS(device.synchronize(), lost, Error);
  CHECK_THROWS_WITH_AS(x->read(), lost, Error);
  CHECK_THROWS_WITH_AS(x->write(std::vector<u32>{1}), lost, Error);
  kernel.reset();
  x.reset();
  CHECK(is_usable(Device::open("cpu")));
}

}  // namespace
}  // namespace variate::test
