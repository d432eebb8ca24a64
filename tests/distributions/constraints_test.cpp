// One declaration of a constraint, as the host and a kernel evaluate it.

#include <cmath>
#include <numeric>

#include <doctest/doctest.h>

#include "tests/support/accuracy.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/distributions/params/conversions.hpp"
#include "variate/runtime/algorithms/host_function.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

using Numbers = std::vector<double>;

struct Between {
  Param low;
  Param high;

  static Description describe() {
    return {"between", {{"low", &Between::low}, {"high", &Between::high}}};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    const Value<Real> width = high.as<Real>() - low.as<Real>();
    constraints.require(width > 0, "from {low} to {high} is {0} wide; raise high",
                        [&] { return std::vector{cast<double>(width)}; });
    constraints.require_of_dtype(exp(width) < greatest(constraints.dtype()),
                                 "{dtype} cannot hold exp(high - low)");
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    return unit(draws[0]) + low.as<Real>();
  }
};

struct AlsoByHand : Between {
  void check(DType /*dtype*/) const {
    if (low.number() == 7) {
      throw InputError("low is 7");
    }
  }

  template <class Real>
  Value<bool> is_valid(DType /*dtype*/) const {
    return low.as<Real>() != 7;
  }
};

std::string refusal(const Distribution& distribution, DType dtype = DType::f32) {
  return test::input_error([&] { distribution.check(dtype); });
}

bool is_marked(const Distribution& distribution) {
  return std::isnan(
      test::numbers_of(test::filled(test::reference(), distribution, DType::f32, 1, {}))[0]);
}

AnyBuffer tensor(double x) {
  return test::reference().upload(Numbers{x});
}

TEST_CASE("a constraint refuses numbers with its message, and marks tensors") {
  CHECK(refusal(Between{1, 2}) == "nothing was thrown");
  CHECK(refusal(Between{2.5, 1}) == "between: from 2.5 to 1 is -1.5 wide; raise high");
  CHECK(refusal(Between{0, 12}, DType::f16) ==
        "between: f16 cannot hold exp(high - low); use the dtype f32");
  CHECK(refusal(Between{0, 100}).ends_with("use the dtype f64"));
  CHECK(refusal(Between{0, 1000}).ends_with("no dtype can, so rescale the parameters"));

  CHECK_FALSE(is_marked(Between{tensor(1), 2}));
  CHECK(is_marked(Between{tensor(2.5), 1}));
  CHECK(is_marked(Between{0, tensor(100)}));
}

TEST_CASE("a constraint by hand holds beside the declared ones") {
  for (const double low : {7, 9}) {
    CHECK(refusal(AlsoByHand{{low, 8}}) != "nothing was thrown");
    CHECK(is_marked(AlsoByHand{{tensor(low), 8}}));
  }
  CHECK_FALSE(is_marked(AlsoByHand{{tensor(6), 8}}));
}

TEST_CASE("the host orders bounds exactly, whatever the sampler computes in") {
  const double x = 0.058223535100489207;
  const double next = std::nextafter(x, 1.0);
  for (const DType dtype : {DType::f16, DType::f32}) {
    CHECK(refusal(Uniform{next, x}, dtype).ends_with("swap them"));
    CHECK(refusal(Uniform{x, next}, dtype).find("lies in") != std::string::npos);
    CHECK(refusal(Uniform{Array(Numbers{-1e-249}), 0}, dtype).ends_with("use the dtype f64"));
    CHECK(refusal(TruncatedNormal{0, 1, 1e-187, 0}, dtype).ends_with("swap them"));
  }
  CHECK(refusal(TruncatedNormal{0, 1, Array(Numbers{-1e-40}), 0}) == "nothing was thrown");
  const i64 large = 1234567890123456789;
  CHECK(refusal(Integers{large, large + 1}, DType::i32).ends_with("use the dtype i64"));
}

TEST_CASE("a gamma's scale may underflow where its values do too") {
  CHECK(refusal(Gamma{1e5, Array(Numbers{1e-200})}) == "nothing was thrown");
  CHECK(refusal(Gamma{1e20, Array(Numbers{1e-40})}).find("too small") != std::string::npos);
  CHECK(refusal(Gamma{1e300, 1e-310}, DType::f64).find("too small") != std::string::npos);
}

TEST_CASE("a refusal names a dtype that passes every check, or else the fault that remains") {
  CHECK(refusal(Normal{1e9, 1e6}, DType::f16).ends_with("use the dtype f32"));
  CHECK(refusal(Normal{1e9, 1}, DType::f16).ends_with("use the dtype f64"));
  CHECK(refusal(TruncatedNormal{0, 1e39, 1e39, 2e39}).ends_with("use the dtype f64"));
  CHECK(refusal(TruncatedNormal{1e50, 1, 0, 1}).ends_with("move loc nearer, or raise scale"));
}

TEST_CASE("the first bad set of broadcast Arrays is named, however long they are") {
  for (const u64 length : {3, 5000, 1'000'003}) {
    std::vector<float> highs(length, 10);
    highs[length - 2] = 4;
    const Array lows(std::vector<i8>{-3, 3, 5, 6}, {4, 1});
    CHECK(refusal(Between{lows, Array(highs)}) ==
          fmt::format("between: at [2, {}], from 5 to 4 is -1 wide; raise high", length - 2));
    CHECK(refusal(Between{Array(Numbers{3}, {}), Array(highs)}) == "nothing was thrown");
  }
}

TEST_CASE("a host function gives a kernel's bits, interpreted and compiled") {
  const auto body = [](Value<float> x) {
    Var<float> sum(0, "sum");
    for_<u32>(0, bit_cast<u32>(x) % 4, [&](Value<u32> /*turn*/) {
      if_(
          x > 50, [&] { sum += sin(x * 1e20F); },
          [&] { sum -= standard_normal(bit_cast<u32>(x)); });
    });
    return sum + log(x);
  };
  std::vector<float> xs(300'001);
  std::iota(xs.begin(), xs.end(), 1.0F);
  std::ranges::transform(xs, xs.begin(), [](float x) { return x / 3001; });
  const std::vector<float> wanted = test::map_on<float>(Device::open("cpu"), body, xs);

  const runtime::HostFunction function(
      "mixed", {DType::f32}, [&](auto inputs) { return body(Value<float>(inputs[0])).any(); });
  u64 differing = 0;
  for (u64 k = 0; k < xs.size(); k += 97) {
    differing += function(std::array{ir::to_bits(xs[k])}) != ir::to_bits(wanted[k]);
  }
  const Array array(xs);
  u64 seen = 0;
  function.map(
      xs.size(), [&](std::size_t, u64 first, std::span<u64> to) { array.read_bits(first, to); },
      [&](u64 first, std::span<const u64> results) {
        for (const u64 bits : results) {
          differing += bits != ir::to_bits(wanted[first++]);
          ++seen;
        }
        return true;
      });
  CHECK(seen == xs.size());
  CHECK(differing == 0);
}

TEST_CASE("the host converts integers that no double holds without rounding them first") {
  using Kind = sampling::Conversion::Kind;
  const auto as_double = [](Number x, Kind kind) {
    return ir::from_bits<double>(sampling::convert_number(x, {kind, DType::f64}));
  };
  const u64 odd = (u64{1} << 63) + 3;
  CHECK(sampling::convert_number(odd, {Kind::nearest, DType::u64}) == odd);
  CHECK(as_double(odd, Kind::rest) == 3);
  CHECK(as_double(odd, Kind::ceiling) == 0x1p63 + 2048);
  CHECK(as_double(-(i64{1} << 62) - 1, Kind::rest) == -1);
}

TEST_CASE("a comptime NaN has a kernel of its own") {
  const auto rounded = [](double x) {
    return test::numbers_of(
        test::filled(test::reference(), StochasticRound{Param::comptime(x)}, DType::f32, 1, {}))[0];
  };
  CHECK(rounded(2) == 2);
  CHECK(std::isnan(rounded(NAN)));
  CHECK(rounded(3) == 3);
}

}  // namespace
}  // namespace variate
