#include "variate/codegen/legalize/floats.hpp"

#include <cmath>
#include <random>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "variate/codegen/legalize/emulation/soft_float.hpp"
#include "variate/codegen/legalize/legalize.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/front/trace.hpp"
#include "variate/ir/interpret/interpret.hpp"
#include "variate/ir/math/float_format.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/text/print.hpp"

namespace variate {
namespace {

using codegen::FloatFaults;
using ir::Op;
using ir::Program;

constexpr codegen::Inexact all_inexact{true, true, true, true};

Program legalized(const Program& program, const FloatFaults& faults) {
  return codegen::legalize(program, {.float_faults = faults}).program;
}

template <class Real>
using Case = std::array<Real, 3>;

template <class Real>
std::vector<Real> edges() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> values;
  for (const double x : std::initializer_list<double>{
           0, Limits::denorm_min(), 3 * Limits::denorm_min(), Limits::min() - Limits::denorm_min(),
           Limits::min(), 0.5, 1 - Limits::epsilon() / 2, 1, 1 + Limits::epsilon(), 255.5, 0x1p31,
           0x1p64, Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
    values.insert(values.end(), {static_cast<Real>(x), static_cast<Real>(-x)});
  }
  return values;
}

/// Pairs of edges with a few third ones, then `count` random cases. Their significands end in runs
/// of zeros or ones, which makes ties, and the third lies near the product, which cancels.
template <class Real>
std::vector<Case<Real>> make_cases(int count) {
  using Bits = ir::BitsOf<Real>;
  std::vector<Case<Real>> cases;
  const std::vector<Real> values = edges<Real>();
  for (std::size_t k = 0; k < values.size() * values.size() * 5; ++k) {
    const std::size_t pair = k / 5;
    cases.push_back({values[pair / values.size()], values[pair % values.size()],
                     values[(k * 7 + pair / values.size()) % values.size()]});
  }
  std::mt19937_64 random(1);
  const auto roughen = [&](Bits bits) {
    const Bits run = (Bits{1} << (random() % std::numeric_limits<Real>::digits)) - 1;
    return std::bit_cast<Real>(random() % 2 == 0 ? bits | run : bits & ~run);
  };
  for (int k = 0; k < count; ++k) {
    const Real a = roughen(static_cast<Bits>(random()));
    const Real b = roughen(static_cast<Bits>(random()));
    const int gap = k % 2 == 0 ? 0 : static_cast<int>(random() % 241) - 120;
    const Real near = std::ldexp(k % 3 == 0 ? a * b : -a * b, gap);
    cases.push_back({a, b, k % 4 == 0 ? near : roughen(std::bit_cast<Bits>(near))});
  }
  return cases;
}

template <class Real>
using Operation = std::function<AnyValue(Value<Real>, Value<Real>, Value<Real>)>;

/// Stores each result as a u64, with one value for every NaN.
template <class Real>
Program trace(const Operation<Real>& operation, Math math = Math::exact) {
  return *ir::trace({.name = "operation", .workgroup_size = 1, .math = math}, [&] {
    const auto in = In<Real>::declare("in");
    const auto out = Out<u64>::declare("out");
    const Line<Real> x = in.load_line(3 * global_index(), 3);
    const AnyValue result = operation(x[0], x[1], x[2]);
    if (const DType dtype = result.type().scalar; dtype == dtype_of<Real>()) {
      using Format = ir::FloatFormat<Real>;
      const auto bits = bit_cast<ir::BitsOf<Real>>(result);
      out[global_index()] = cast<u64>(select((bits & ~Format::sign) > Format::infinity, 7, bits));
    } else {
      out[global_index()] = cast<u64>(result);
    }
  });
}

template <class Real>
std::vector<u64> run(const Program& program, std::vector<Case<Real>> cases,
                     ir::Subnormals subnormals = ir::Subnormals::keep) {
  std::vector<u64> results(cases.size());
  std::vector<ir::Binding> bindings = {{.data = cases.data(), .size = 3 * cases.size()},
                                       {.data = results.data(), .size = results.size()}};
  bindings.resize(program.parameters.size());
  ir::interpret(program, cases.size(), bindings, subnormals);
  return results;
}

template <class Real>
std::string first_difference(const Program& original, const Program& changed, int count,
                             ir::Subnormals subnormals = ir::Subnormals::keep) {
  const std::vector<Case<Real>> cases = make_cases<Real>(count);
  const std::vector<u64> expected = run(original, cases);
  const std::vector<u64> actual = run(changed, cases, subnormals);
  for (std::size_t k = 0; k < cases.size(); ++k) {
    if (actual[k] != expected[k]) {
      return fmt::format("{:a}, {:a}, {:a} give {:#x}, not {:#x}", cases[k][0], cases[k][1],
                         cases[k][2], actual[k], expected[k]);
    }
  }
  return "";
}

/// As on a device whose f32 divide and sqrt are `error` units of the last place off.
Program with_error(const Program& program, int error) {
  return ir::rewrite(program, [&](const ir::Instruction& instruction, auto x) {
    std::optional<AnyValue> result;
    if (instruction.type.scalar == DType::f32 &&
        (instruction.op == Op::div || instruction.op == Op::sqrt)) {
      const Value<float> a(x[0]);
      const Value<float> exact = instruction.op == Op::div ? a / Value<float>(x.back()) : sqrt(a);
      result = bit_cast<float>(bit_cast<i32>(exact) + error).any();
    }
    return result;
  });
}

/// On the flushing interpreter, which shows that no subnormal is computed with.
template <class Real>
void check_rounding(const Operation<Real>& operation, int count, int error = 0) {
  const Program original = trace(operation);
  const Program corrected = legalized(original, {.f32 = all_inexact, .f64 = all_inexact});
  REQUIRE(!corrected.functions.empty());
  CHECK(first_difference<Real>(original, with_error(corrected, error), count,
                               ir::Subnormals::flush) == "");
}

template <class Real>
void check_all_rounding(int count) {
  using X = Value<Real>;
  check_rounding<Real>([](X a, X b, X c) { return fma(a, b, c).any(); }, 8 * count);
  for (const int error : {-codegen::max_estimate_error, 0, codegen::max_estimate_error}) {
    if (error == 0 || std::same_as<Real, float>) {
      check_rounding<Real>([](X a, X b, X) { return (a / b).any(); }, count, error);
      check_rounding<Real>([](X a, X, X) { return sqrt(a).any(); }, count, error);
    }
  }
  for (const DType from : {DType::i32, DType::u32, DType::i64, DType::u64}) {
    const auto convert = [&](X a, X b, X) {
      const auto low = cast<u64>(bit_cast<ir::BitsOf<Real>>(a));
      const auto high = cast<u64>(bit_cast<ir::BitsOf<Real>>(b));
      return cast<Real>(cast(from, low ^ (high << 32))).any();
    };
    if (bits_of(from) > std::numeric_limits<Real>::digits) {
      check_rounding<Real>(convert, count);
    }
  }
}

TEST_CASE_TEMPLATE("fma, divide, sqrt and conversions round correctly in software", Real, float,
                   double) {
  check_all_rounding<Real>(4000);
}

TEST_CASE_TEMPLATE("special values and saturation mean the same by bits", Real, float, double) {
  using X = Value<Real>;
  const auto check = [](const Operation<Real>& operation) {
    const Program original = trace(operation);
    const Program corrected = legalized(original, {.special_values = true, .saturation = true});
    REQUIRE(ir::print(corrected) != ir::print(original));
    CHECK(first_difference<Real>(original, corrected, 200) == "");
  };
  for (const Op op : {Op::eq, Op::ne, Op::lt, Op::le, Op::gt, Op::ge, Op::min, Op::max}) {
    check([&](X a, X b, X) { return ir::apply(op, {a.any(), b.any()}, {}); });
  }
  for (const Op op : {Op::neg, Op::abs, Op::floor, Op::round}) {
    check([&](X a, X, X) { return ir::apply(op, {a.any()}, {}); });
  }
  for (const DType to : all_dtypes) {
    if (!is_float(to)) {
      check([&](X a, X, X) { return cast(to, a); });
    }
  }
}

AnyValue mixture(Value<float> a, Value<float> b, Value<float> c) {
  Var<float> sum((a + b) - a);
  if_(a < b, [&] { sum += fma(log(a), 3, c / b); });
  return sum.read().any();
}

TEST_CASE("fast math is not corrected") {
  const Program original = trace<float>(mixture, Math::fast);
  const FloatFaults faults{.f32 = all_inexact, .special_values = true};
  const Program corrected = legalized(original, faults);
  CHECK(corrected.functions.size() == original.functions.size());
  CHECK(corrected.kernel.instructions.size() == original.kernel.instructions.size());
}

TEST_SUITE("long" * doctest::skip()) {
  TEST_CASE_TEMPLATE("software floats round correctly on millions of cases", Real, float, double) {
    check_all_rounding<Real>(300'000);
  }
}

}  // namespace
}  // namespace variate
