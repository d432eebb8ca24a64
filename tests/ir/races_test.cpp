// Mistakes that only show when a kernel runs, and so only on the interpreter or in a checked
// kernel.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/compile/emit.hpp"
#include "variate/runtime/core/tensor.hpp"

namespace variate {
namespace {

using doctest::Contains;

/// The error of two workgroups of four on the interpreter.
doctest::String error_of(const std::function<void(InOut<u32>)>& body) {
  const Kernel kernel({"k", {"y"}, 4}, body);
  const Buffer<u32> y = test::reference().upload(std::vector<u32>{1, 2, 3, 4, 5, 6, 7, 8});
  return test::input_error([&] { test::reference().launch(kernel, 8, y); }).c_str();
}

std::string at_line(int line) {
  return fmt::format("races_test.cpp:{}", line);
}

TEST_CASE("the interpreter names both lines of a missing barrier") {
  const auto neighbours = [](bool after_store, bool before_store) {
    return error_of([=](InOut<u32> y) {
      const Shared<u32> cells("cells", 4);
      const Value<u32> i = local_index();
      for_<u32>(0, 2, [&](Value<u32> turn) {
        cells[i] = i + turn;
        if (after_store) {
          barrier();
        }
        y[global_index()] = cells[max(i, 1) - 1];
        if (before_store) {
          barrier();
        }
      });
    });
  };
  const int store = __LINE__ - 11;
  const int load = __LINE__ - 8;
  CHECK(neighbours(true, true) == "nothing was thrown");
  for (const doctest::String& message : {neighbours(false, true), neighbours(true, false)}) {
    CHECK(message == Contains(at_line(store).c_str()));
    CHECK(message == Contains(at_line(load).c_str()));
    CHECK(message == Contains("call barrier() between them"));
  }
}

TEST_CASE("the interpreter finds races with atomics, and in buffers") {
  CHECK(error_of([](InOut<u32> y) {
          const Shared<u32> total("total", 1);
          if_(local_index() == 0, [&] { total[0] = 0; });
          barrier();
          total[0].atomic(Atomic::add, 1);
          y[global_index()] = total[0];
        }) == Contains("of 'total' races with the load_shared"));
  CHECK(error_of([](InOut<u32> y) { y[global_index()] = y[global_index() ^ 1]; }) ==
        Contains("in another invocation"));
  CHECK(error_of([](InOut<u32> y) { y[global_index()] = y[global_index() ^ 4]; }) ==
        Contains("in another workgroup"));
  CHECK(error_of([](InOut<u32> y) {
          const Shared<u32> flag("flag", 1);
          flag[0] = 1;
          barrier();
          y[global_index()] += flag[0];
        }) == "nothing was thrown");
}

TEST_CASE("an index beyond its axis is reported, though it lies in the buffer") {
  const Kernel kernel({"pick", {"x", "y"}, 1}, [](const TensorView<In<u32>, 2>& x, Out<u32> y,
                                                  Value<i64> j) { y[0] = x(1, j); });
  const std::string place = at_line(__LINE__ - 1);
  CHECK(emit(kernel, Target::ir).find("select") == std::string::npos);
  const auto error = [](const Device& device, const Kernel& picker, i64 column) {
    const Tensor<u32, 2> x(device.upload(std::vector<u32>(900)), {30, 30});
    return test::input_error([&] { device.launch(picker, 1, x, device.empty<u32>(1), column); });
  };
  const auto check = [&](const Device& device, const Kernel& picker) {
    INFO(test::label(device));
    CHECK(error(device, picker, 29) == "nothing was thrown");
    CHECK(error(device, picker, 35).c_str() ==
          Contains((place + ": load at index 35 is outside axis 1 of the tensor 'x'").c_str()));
    CHECK(error(device, picker, -1).c_str() == Contains("index -1 is outside axis 1"));
  };
  check(test::reference(), kernel);
  for (const Device& device : test::compiled_devices()) {
    check(device, kernel.checked());
  }
}

TEST_CASE("a launch needs a count for each axis that its kernel reads") {
  const auto error = [](Axis axis, Extent invocations) {
    const Kernel kernel({"k", {"y"}, 1}, [=](Out<u64> y) { y[0] = global_index(axis); });
    const Device device = test::reference();
    return test::input_error([&] { device.launch(kernel, invocations, device.empty<u64>(1)); });
  };
  CHECK(error(Axis::y, 1).c_str() == Contains(at_line(__LINE__ - 4).c_str()));
  CHECK(error(Axis::y, 1).c_str() == Contains("give {x, y}"));
  CHECK(error(Axis::z, {1, 1}).c_str() == Contains("give {x, y, z}"));
  CHECK(error(Axis::y, {1, 1}) == "nothing was thrown");
  CHECK(error(Axis::x, 1) == "nothing was thrown");
}

}  // namespace
}  // namespace variate
