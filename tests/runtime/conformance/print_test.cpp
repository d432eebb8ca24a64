#include <iostream>
#include <sstream>

#include "tests/runtime/conformance/every_device.hpp"
#include "variate/variate.hpp"

namespace variate::test {
namespace {

template <class... Arguments>
std::string printed_by(const Device& device, const Kernel& kernel, Extent invocations,
                       const Arguments&... arguments) {
  struct Redirection {
    std::ostringstream text;
    std::streambuf* usual = std::cout.rdbuf(text.rdbuf());
    ~Redirection() { std::cout.rdbuf(usual); }
  } redirection;
  device.launch(kernel, invocations, arguments...);
  return redirection.text.str();
}

TEST_CASE("a kernel prints in the order of its invocations") {
  const Kernel kernel({.name = "talk", .workgroup_size = 64}, [](In<float> x) {
    const Value<u64> i = global_index();
    return_if(i % 100 != 1);
    print_("{:>3}: {} {:#x} {} {} {}", i, -cast<i8>(i), i << 36, i > 1, cast<bf16>(x[0]),
           x.load_line(0, 2));
    print_("{{}}");
  });
  on_every_device([&](const Device& device) {
    CHECK(printed_by(device, kernel, 128, device.upload<float>({1.5, -0.25})) ==
          "  1: -1 0x1000000000 false 1.5 [1.5, -0.25]\n{}\n"
          "101: -101 0x65000000000 true 1.5 [1.5, -0.25]\n{}\n");
  });
  CHECK(printed_by(reference(), kernel.checked(), 64, reference().upload<float>({1, 2})) ==
        "  1: -1 0x1000000000 false 1 [1, 2]\n{}\n");
  CHECK(emit(kernel, Target::cuda).find("print_log") == std::string::npos);
}

TEST_CASE("a full log keeps whole lines, and says that it is full") {
  const Kernel kernel("flood", [] { print_("{}", Value<u32>(7)); });
  std::string expected;
  for (int line = 0; line < 65535; ++line) {
    expected += "7\n";
  }
  on_every_device([&](const Device& device) {
    const std::string text = printed_by(device, kernel, 70000);
    const bool has_all_that_fit = text.starts_with(expected + "[the log is full");
    CHECK(has_all_that_fit);
  });
}

TEST_CASE("the log takes its place among the other arguments that a launch adds") {
  for (const bool prints_first : {false, true}) {
    const Kernel kernel({.name = "crowded", .workgroup_size = 1}, [&] {
      const KeyArg key = KeyArg::declare("key");
      if (prints_first) {
        print_("first");
      }
      const Value<u32> rows = workgroup_count(Axis::y);
      const Value<float> p = Value<float>::declare("p");
      print_("{} {}", rows, draw<bool>(Bernoulli{.p = p}, key, global_index()));
      Out<u32>::declare("out")[0] = rows;
    });
    REQUIRE(kernel.program_for_device().error_parameter.has_value());
    const std::string each = prints_first ? "first\n2 true\n" : "2 true\n";
    const Buffer<u32> out = reference().empty<u32>(1);
    CHECK(printed_by(reference(), kernel, {1, 2}, Key{}, 1.0F, out) == each + each);
    CHECK(printed_by(reference(), kernel.checked(), {1, 2}, Key{}, 1.0F, out) == each + each);
    CHECK(out.read()[0] == 2);
    CHECK(emit(kernel, Target::ir).find("store out, 0, workgroups_y") != std::string::npos);
  }
}

}  // namespace
}  // namespace variate::test
