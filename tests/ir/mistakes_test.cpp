#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/core/tensor.hpp"

namespace variate {
namespace {

using Mistake = std::function<void(In<float>, Out<float>)>;

/// The mistake must stand on the line of this call.
void check_mistake(std::string_view words, const Mistake& body,
                   SourceLine where = SourceLine::here()) {
  const std::string message = test::input_error([&] { Kernel({"k", {"in", "out"}}, body); });
  INFO(message);
  CHECK(message.starts_with(std::string(where.file) + ":" + std::to_string(where.line) + ": "));
  CHECK(message.find(words) != std::string::npos);
}

// clang-format off
TEST_CASE("a mistake in a kernel names its C++ file and line") {
  check_mistake("cannot apply '%' to (f32, f32)", [](auto in, auto) { in[0] % in[1]; });
  check_mistake("needs floats", [](auto, auto) { sqrt(global_index()); });
  check_mistake("same size", [](auto in, auto) { bit_cast<u64>(in[0]); });
  check_mistake("300 does not fit in u8", [](auto in, auto) { cast<u8>(in[0]) + 300; });
  check_mistake("-1 does not fit in u32", [](auto, auto) { local_index() & -1; });
  check_mistake("must be an integer", [](auto in, auto out) { out[in[0]] = 1; });
  check_mistake("'out' is an Out", [](auto, auto out) { out[0] += 1; });
  check_mistake("'in' is an In", [](auto in, auto) { in.store_line(0, in.load_line(0, 2)); });
  check_mistake("lines of 2 and 4", [](auto in, auto) { in.load_line(0, 2) + in.load_line(0, 4); });
  check_mistake("no element 2", [](auto in, auto) { in.load_line(0, 2)[2]; });
  check_mistake("1 to 16 values, not 17", [](auto in, auto) { in.load_line(0, 17); });
  check_mistake("outside any loop", [](auto, auto) { break_(); });
  check_mistake("never set", [](auto, auto out) { out[0] = Value<float>(); });
  check_mistake("cannot unroll", [](auto, auto) { for_<u32>(0, 9, {1 << 20}, [](auto) {}); });
  check_mistake("must be pure", [](auto in, auto) { call({"f"}, [&] { return in[0]; }); });
  check_mistake("made outside 'f'", [](auto in, auto) { auto x = in[0]; call({"f"}, [&] { return x + 1; }); });
  check_mistake("outside its branch", [](auto in, auto out) { std::optional<Value<float>> x; if_(in[0] > 0, [&] { x.emplace(in[1]); }); out[0] = *x; });
  check_mistake("as a Var", [](auto in, auto) { Value<float> x; if_(in[0] > 0, [&] { x = in[1]; }); });
  check_mistake("as a Var", [](auto in, auto) { auto x = in[0]; if_(x > 9, [&] { x = 0; }); });
  check_mistake("as a Var", [](auto in, auto) { auto x = in.load_line(0, 2); if_(in[0] > 9, [] {}, [&] { x = x + 1; }); });
  check_mistake("as a Var", [](auto in, auto out) { auto x = in[0]; for_<u64>(0, out.size(), [&](auto i) { out[i] = x; x = x + 1; }); });
  check_mistake("half traced", [](auto in, auto out) { test::input_error([&] { if_(in[0] > 0, [] { throw InputError("no"); }); }); out[0] = 1; });
  check_mistake("half traced", [](auto, auto) { test::input_error([] { call({"f"}, []() -> Value<u32> { throw InputError("no"); }); }); });
  check_mistake("nothing in it", [](auto, auto out) { if_(global_index() >= 2, [] { return; }); out[0] = 5; });
  check_mistake("nothing in it", [](auto in, auto) { auto x = in[0]; if_(x > 0, [&] { return x + 1; }, [] {}); });
  check_mistake("unroll less", [](auto in, auto) { for (auto x = in[0];;) { x = x * x; } });
}

TEST_CASE("a barrier that some invocations might miss is refused") {
  const auto refused = "must reach a barrier";
  check_mistake(refused, [](auto, auto) { if_(local_index() < 3, [] { barrier(); }); });
  check_mistake(refused, [](auto in, auto) { loop([&] { barrier(); break_if(in[global_index()] > 0); }); });
  check_mistake(refused, [](auto, auto) { Var<u32> n = 1; loop([&] { break_if(n == 0); barrier(); if_(local_index() == 0, [&] { n = 0; }); }); });
  check_mistake(refused, [](auto, auto) { Shared<u32> s("s", 256); loop([&] { s[local_index()] = 1; barrier(); break_if(s[0] == 1); }); });
  check_mistake(refused, [](auto, auto) { Shared<u32> s("s", 256); loop([&] { barrier(); break_if(s[local_index()] == 1); }); });
  check_mistake("may diverge at the loop", [](auto, auto) { Var<u32> n = 0; loop([&] { if_(workgroup_index() == 0, [] { barrier(); }); n += 1; break_if(n > local_index()); }); });
  check_mistake("may diverge at the if", [](auto, auto) { Shared<u32> s("s", 1); if_(s[0].atomic(Atomic::add, 1) == 0, [] { barrier(); }); });
}

TEST_CASE("shared memory and atomics have limits") {
  check_mistake("65536 bytes of shared memory", [](auto, auto) { Shared<double>("tile", 8192); });
  check_mistake("keep this array in i32", [](auto, auto) { Shared<u16>("sums", 1)[0].atomic(Atomic::add, 1); });
  check_mistake("keep this array in f32", [](auto, auto) { Shared<f16>("sums", 1)[0].atomic(Atomic::add, 1); });
  check_mistake("set Math::fast", [](auto, auto) { Shared<float>("sums", 1)[0].atomic(Atomic::add, 1); });
  check_mistake("the only atomic on a float is add", [](auto, auto) { Shared<float>("tops", 1)[0].atomic(Atomic::max, 1); });
  check_mistake("'out' is an Out", [](auto, auto out) { out[0].atomic(Atomic::add, 1); });
}

TEST_CASE("a jump cannot leave a function, and a step has its loop's type") {
  check_mistake("outside any loop", [](auto, auto) { continue_(); });
  check_mistake("must yield a value", [](auto in, auto) { call({"f"}, [](auto x) { return_if(x > 0); return x; }, in[0]); });
  check_mistake("outside any loop", [](auto in, auto) { loop([&] { call({"f"}, [](auto x) { continue_(); return x; }, in[0]); }); });
  check_mistake("must reach a barrier", [](auto in, auto) { return_if(global_index() >= in.size()); barrier(); });
  check_mistake("must reach a barrier", [](auto, auto) { for_<u32>(0, 4, [](auto i) { continue_if(i == local_index()); barrier(); }); });
  check_mistake("-1 does not fit in u32", [](auto, auto) { for_<u32>(9, 0, -1, [](auto) {}); });
}

TEST_CASE("subgroups, several results and printing have limits") {
  check_mistake("choose a power of two", [](auto, auto) { Subgroup(24); });
  check_mistake("choose a power of two", [](auto, auto) { Subgroup(64); });
  check_mistake("must reach a shuffle", [](auto in, auto out) { if_(local_index() < 32, [&] { out[0] = Subgroup().broadcast(in[0], 1); }); });
  check_mistake("must be pure", [](auto in, auto) { call({"f"}, [](auto x) { return Subgroup().ballot(x > 0); }, in[0]); });
  check_mistake("returns 17 scalars", [](auto in, auto) { call({"f"}, [](auto x) { return std::pair(x, x[0]); }, in.load_line(0, 16)); });
  check_mistake("does not suit its 1 values", [](auto in, auto) { print_("{} {}", in[0]); });
  check_mistake("cannot print", [](auto in, auto) { call({"f"}, [](auto x) { print_("{}", x); return x; }, in[0]); });
}

TEST_CASE("values of a run-time dtype are checked while tracing") {
  check_mistake("cannot apply '<' to (f32, u32)", [](auto in, auto) { return in[0].any() < local_index(); });
  check_mistake("cannot stand for a value of u32", [](auto, auto) { local_index().any() * 0.5; });
  check_mistake("compare it with 0", [](auto in, auto) { !in[0].any(); });
}
// clang-format on

TEST_CASE("the interpreter reports a read of shared memory that nothing wrote") {
  const Kernel kernel("early", [](Out<u32> out) {
    const Shared<u32> cells("cells", 256);
    cells[local_index()] = 1;
    out[local_index()] = cells[255 - local_index()];
  });
  const Device device = test::reference();
  const std::string message =
      test::input_error([&] { device.launch(kernel, 1, device.empty<u32>(256)); });
  CHECK(message.find("'cells' is read before it is written") != std::string::npos);
}

template <class Place>
constexpr bool takes_a_store = requires(Place&& place) { std::forward<Place>(place) = 1; };
template <class Place>
constexpr bool takes_an_update = requires(Place&& place) { std::forward<Place>(place) += 1; };

TEST_CASE("an assignment that could not do what it says does not compile") {
  CHECK(takes_a_store<Value<float>&>);
  CHECK_FALSE(takes_a_store<Value<float>>);
  CHECK_FALSE(std::is_assignable_v<Line<float>, Line<float>>);
  CHECK(takes_a_store<Element<float>>);
  CHECK(takes_an_update<Element<float>>);
  CHECK_FALSE(takes_a_store<Element<float>&>);
  CHECK_FALSE(takes_an_update<Element<float>&>);
}

TEST_CASE("a value cannot outlive its kernel") {
  Value<u32> stray;
  const Kernel first("first", [&] { stray = local_index(); });
  CHECK(test::input_error([&] { stray + stray; }).ends_with("move this into a kernel's body"));
  const auto second = [&] { Kernel("second", [&](Out<u32> out) { out[0] = stray; }); };
  CHECK(test::input_error(second).find("made outside 'second'") != std::string::npos);
}

Value<u32> endless(Value<u32> x) {
  return call({"endless"}, endless, x);
}

TEST_CASE("endless recursion is refused") {
  const auto trace = [] { Kernel("k", [] { endless(local_index()); }); };
  CHECK(test::input_error(trace).find("nested more than 64 deep") != std::string::npos);
}

TEST_CASE("the interpreter reports an access outside a buffer with its line") {
  const Kernel kernel({"unguarded", {"y"}}, [](Out<u32> y) { y[global_index()] = 1; });
  const int line = __LINE__ - 1;
  const Device device = test::reference();
  const std::string message =
      test::input_error([&] { device.launch(kernel, 3, device.empty<u32>(3)); });
  CHECK(message.find(":" + std::to_string(line) + ": store at index 3 is outside the buffer 'y'") !=
        std::string::npos);
}

TEST_CASE("a Buffer in place of a Tensor is told from the reverse") {
  const Kernel kernel({"mixed", {"flat", "matrix", "factor"}},
                      [](In<float>, const TensorView<Out<float>, 2>&, Value<float>) {});
  const Device device = test::reference();
  const Buffer<float> buffer = device.empty<float>(4);
  const Tensor<float, 2> matrix(buffer, {2, 2});
  const auto error = [&](const auto&... arguments) {
    return test::input_error([&] { device.launch(kernel, 1, arguments...); });
  };
  const char* needs_tensor = "'matrix' is a TensorView, so pass a Tensor of rank 2";
  CHECK(error(buffer, buffer, 1.0F).find(needs_tensor) != std::string::npos);
  CHECK(error(buffer, Tensor<float, 1>(buffer, {4}), 1.0F).find(needs_tensor) != std::string::npos);
  CHECK(error(matrix, matrix, 1.0F).ends_with("pass its buffer()"));
  CHECK(error(buffer, matrix).ends_with("but was given 7"));
}

TEST_CASE("a launch checks its arguments") {
  const Kernel kernel({"scale", {"y", "factor"}}, [](Out<float> y, Value<float> f) { y[0] = f; });
  const Device device = test::reference();
  const Buffer<float> y = device.empty<float>(1);
  const auto error = [&](const auto&... arguments) {
    return test::input_error([&] { device.launch(kernel, 1, arguments...); });
  };
  CHECK(error(y) == "the kernel 'scale' takes 2 arguments, but was given 1");
  CHECK(error(y, 2.0).ends_with(
      "must be a scalar of f32, not a scalar of f64; give it exactly that type"));
  CHECK(error(device.empty<i32>(1), 2.0F)
            .ends_with("a buffer of f32, not a buffer of i32; give it exactly that type"));
  CHECK(error(test::flushing_reference().empty<float>(1), 2.0F).find("another device") !=
        std::string::npos);
  CHECK_THROWS_AS(y.slice(1, 1), InputError);
  CHECK_THROWS_AS(device.empty<double>(u64{1} << 61), InputError);
}

}  // namespace
}  // namespace variate
