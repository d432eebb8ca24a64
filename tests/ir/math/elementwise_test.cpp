// Math on lines, halves and AnyValues is defined by the functions of one f32 and one f64, which
// math_test.cpp holds to their accuracy.

#include <cmath>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/accuracy.hpp"
#include "tests/support/devices.hpp"
#include "variate/ir/core/half.hpp"
#include "variate/ir/core/program.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::test {
namespace {

/// The bits of `function(x)` for a line x of the dtype. They come from the interpreter.
std::vector<u64> results_of(DType dtype, const std::function<AnyValue(AnyValue)>& function) {
  const Kernel kernel("results", [&](In<double> in, Out<u64> out) {
    const AnyValue result = function(cast(dtype, in.load_line(0, 4).any()));
    REQUIRE(result.type() == Type{dtype, 4});
    out.store_line(0, Line<u64>(cast(DType::u64, bit_cast(unsigned_like(dtype), result))));
  });
  const Device device = reference();
  const Buffer<u64> out = device.empty<u64>(4);
  device.launch(kernel, 1, device.upload(std::vector{0.01, 0.3, 0.875, 2.6}), out);
  return out.read();
}

template <class Real>
AnyValue by_hand_in(const std::function<Value<Real>(Value<Real>)>& function, AnyValue x) {
  const Line<Real> wide(cast(dtype_of<Real>(), x));
  const auto results = Line<Real>::generate(wide.size(), [&](int k) { return function(wide[k]); });
  return cast(x.type().scalar, results.any());
}

/// Checks that a function of an AnyValue is that function of each element, in every float dtype.
template <class Function>
void check_elementwise(const Function& function) {
  const auto by_hand = [&](AnyValue x) {
    return x.type().scalar == DType::f64 ? by_hand_in<double>(function, x)
                                         : by_hand_in<float>(function, x);
  };
  for (const DType dtype : {DType::f16, DType::bf16, DType::f32, DType::f64}) {
    CHECK(results_of(dtype, function) == results_of(dtype, by_hand));
  }
}

TEST_CASE("each function takes a line of any float dtype") {
  check_elementwise([](auto x) { return log(x); });
  check_elementwise([](auto x) { return log_of_normal(x); });
  check_elementwise([](auto x) { return log2(x); });
  check_elementwise([](auto x) { return log1p(x); });
  check_elementwise([](auto x) { return exp(x); });
  check_elementwise([](auto x) { return exp2(x); });
  check_elementwise([](auto x) { return expm1(x); });
  check_elementwise([](auto x) { return rsqrt(x); });
  check_elementwise([](auto x) { return sin(x); });
  check_elementwise([](auto x) { return cos(x); });
  check_elementwise([](auto x) { return tan(x); });
  check_elementwise([](auto x) { return asin(x); });
  check_elementwise([](auto x) { return acos(x); });
  check_elementwise([](auto x) { return atan(x); });
  check_elementwise([](auto x) { return tanh(x); });
  check_elementwise([](auto x) { return sigmoid(x); });
  check_elementwise([](auto x) { return erf(x); });
  check_elementwise([](auto x) { return erfc(x); });
  check_elementwise([](auto x) { return scaled_erfc(x); });
  check_elementwise([](auto x) { return normal_quantile(x); });
  check_elementwise([](auto x) { return lgamma(x); });
  check_elementwise([](auto x) { return ceil(x); });
  check_elementwise([](auto x) { return trunc(x); });
  check_elementwise([](auto x) { return sin_cos(x).sin; });
  check_elementwise([](auto x) { return sin_cos(x).cos; });
  check_elementwise([](auto x) { return pow(x, x); });
  check_elementwise([](auto x) { return pow(x, 1.5); });
  check_elementwise([](auto x) { return pow(3, x); });
  check_elementwise([](auto x) { return atan2(x, -2); });
  check_elementwise([](auto x) { return atan2(0.5F, x); });
}

TEST_CASE("a result has its arguments' shape and dtype") {
  const Kernel kernel("types", [](In<bf16> in, InOut<f16> halves, Value<float> scalar) {
    const Line<bf16> line = in.load_line(0, 2);
    const Var<Line<bf16>> lines(line);
    const Var<bf16> variable(in[0]);
    static_assert(std::same_as<decltype(exp(scalar)), Value<float>>);
    static_assert(std::same_as<decltype(exp(variable)), Value<bf16>>);
    static_assert(std::same_as<decltype(exp(halves[0])), Value<f16>>);
    static_assert(std::same_as<decltype(exp(line)), Line<bf16>>);
    static_assert(std::same_as<decltype(pow(variable, lines)), Line<bf16>>);
    static_assert(std::same_as<decltype(pow(variable, 2)), Value<bf16>>);
    static_assert(std::same_as<decltype(pow(scalar, scalar.any())), AnyValue>);
    static_assert(std::same_as<decltype(sin_cos(variable)), SinCos<bf16>>);
    CHECK(exp(scalar.any()).type() == Type{DType::f32});
    CHECK(exp(lines).size() == 2);
    halves[0] = tanh(halves[0]);
  });
  kernel.program();
}

TEST_CASE("a scalar beside a line stands for every element") {
  const auto check = [](const auto& function) {
    const auto of_line = [&](AnyValue x) { return function(Line<float>(x), Line<float>(x)[1]); };
    const auto by_hand = [&](AnyValue x) {
      return by_hand_in<float>([&](auto each) { return function(each, Line<float>(x)[1]); }, x);
    };
    CHECK(results_of(DType::f32, [&](AnyValue x) { return of_line(x).any(); }) ==
          results_of(DType::f32, by_hand));
  };
  check([](auto x, Value<float> scalar) { return pow(x, scalar); });
  check([](auto x, Value<float> scalar) { return atan2(Var<float>(scalar), x); });
}

TEST_CASE("a half is computed in f32 and rounded once, on every device") {
  std::vector<bf16> inputs(1000);
  std::ranges::generate(inputs, [x = -5.0F]() mutable { return to_bf16(x += 0.01F); });
  const auto direct = [](Value<bf16> x) { return erf(x); };
  const auto widened = [](Value<bf16> x) { return cast<bf16>(erf(cast<float>(x))); };
  const std::vector<bf16> expected = map_on<bf16>(reference(), widened, inputs);
  for (const Device& device : other_devices()) {
    INFO(device.info().name);
    CHECK(first_difference(map_on<bf16>(device, direct, inputs), expected) == inputs.size());
  }
}

TEST_CASE("a line makes one call for each element, at the user's line") {
  const int line = __LINE__ + 2;
  const Kernel kernel("calls", [](InOut<f16> x) {
    const auto [sine, cosine] = sin_cos(x.load_line(0, 3));
    x.store_line(0, sine * cosine);
  });
  int calls = 0;
  for (const ir::Instruction& instruction : kernel.program().kernel.instructions) {
    if (instruction.op == ir::Op::call) {
      ++calls;
      CHECK(instruction.where.line == line);
    }
  }
  CHECK(calls == 3);
}

TEST_CASE("a wrong argument is reported at the user's line, with the cure") {
  const auto check = [](const char* message, const std::function<void(In<i32>, In<float>)>& body,
                        SourceLine where = SourceLine::here()) {
    std::string error;
    try {
      Kernel("wrong", [&](In<i32> n, In<float> x) { body(n, x); }).program();
    } catch (const KernelError& thrown) {
      error = thrown.what();
    }
    INFO(error);
    CHECK(error.find(fmt::format("elementwise_test.cpp:{}:", where.line)) != std::string::npos);
    CHECK(error.find(message) != std::string::npos);
  };
  check("exp takes floats, and this value is i32", [](auto n, auto) { exp(n[0].any()); });
  check("cast it to f32 or f64 first", [](auto n, auto) { tanh(n.load_line(0, 2)); });
  check("pow takes floats", [](auto n, auto) { pow(n[0].any(), 2); });
  check("cast the i32 to a float type", [](auto n, auto) { pow(n[0].any(), 0.5); });
  check("given f32 and i32; cast one", [](auto n, auto x) { atan2(x[0], n[0].any()); });
  check("lines of 2 and 3", [](auto, auto x) { pow(x.load_line(0, 2), x.load_line(0, 3)); });
  check("never", [](auto, auto) { exp(AnyValue()); });
  check("is_nan takes floats", [](auto n, auto) { is_nan(n[0]); });
  check("reverse_bits takes integers", [](auto, auto x) { reverse_bits(x[0]); });
  check("does not fit in i32", [](auto n, auto) { clamp(n[0], 0, i64{1} << 40); });
}

TEST_CASE("C++ numbers still reach the C library") {
  using std::atan2, std::ceil, std::exp, std::pow;
  CHECK(exp(0.0) + pow(2.0F, 3) + ceil(0.5) + atan2(0, 1) == 10);
}

}  // namespace
}  // namespace variate::test
