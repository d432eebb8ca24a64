#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/ir/front/front.hpp"

namespace variate {
namespace {

constexpr int first_access_line = __LINE__ + 9;

/// Each kind of access, at an index of its own.
Kernel accesses() {
  const auto body = [](In<float> x, Out<float> y, InOut<u32> counts, In<u64> at) {
    const Shared<u32> cells("cells", 4);
    cells[local_index()] = 7;
    barrier();
    if_(local_index() == 0 && workgroup_index(Axis::y) == 0, [&] {
      const Line<float> pair = x.load_line(at[0], 2);
      y.store_line(at[1], pair);
      const Value<u32> cell = cells[cast<u32>(at[2])];
      counts[at[3]].atomic(Atomic::add, cell);
    });
  };
  return {{"accesses", {"x", "y", "counts", "at"}, 4}, body};
}

TEST_CASE("a checked kernel reports an access that is out of range, with its C++ line") {
  const Kernel kernel = accesses().checked();
  for (const Device& device : test::conforming_devices()) {
    INFO(test::label(device));
    const Buffer<float> x = device.upload<float>({1, 2, 3});
    const Buffer<float> room = device.upload<float>({0, 0, 0, 0});
    const Buffer<u32> counts = device.upload<u32>({0, 0});
    const auto launch = [&](const std::vector<u64>& at) {
      device.launch(kernel, {4, 2}, x, room.slice(0, 3), counts, device.upload(at));
    };
    const auto check_error = [&](const std::vector<u64>& at, int line, const std::string& text) {
      const std::string message = test::input_error([&] { launch(at); });
      INFO(message);
      const std::string wanted =
          fmt::format("checked_test.cpp:{}: {}", first_access_line + line, text);
      CHECK(message.find(wanted) != std::string::npos);
    };
    launch({1, 0, 3, 1});
    CHECK(room.read() == std::vector<float>{2, 3, 0, 0});
    CHECK(counts.read() == std::vector<u32>{0, 7});

    check_error({0, 2, 0, 0}, 1, "store at index 3 is outside the buffer 'y' of 3 elements");
    CHECK(room.read() == std::vector<float>{2, 3, 0, 0});
    check_error({2, 0, 0, 0}, 0, "load at index 3 is outside the buffer 'x' of 3 elements");
    check_error({~u64{0}, 0, 0, 0}, 0, "load at index 18446744073709551615 is outside");
    check_error({0, 0, 4, 0}, 2, "index 4 is outside the shared array 'cells' of 4 elements");
    check_error({0, 0, 0, u64{1} << 40}, 3, "atomic at index 1099511627776 is outside the buffer");
    CHECK_NOTHROW(launch({0, 0, 0, 0}));
  }
}

}  // namespace
}  // namespace variate
