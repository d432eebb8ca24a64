// Distributions as users write them, with their mistakes.

#include <algorithm>
#include <cmath>

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

using doctest::Contains;
using Numbers = std::vector<double>;

Numbers values(const Distribution& distribution, u64 size, DType dtype = DType::f32) {
  return test::numbers_of(test::filled(test::reference(), distribution, dtype, size, {1, 2}));
}

template <class Struct>
doctest::String refusal(const Struct& distribution) {
  return test::input_error([&] { values(distribution, 4); }).c_str();
}

struct WithHiddenMember {
  Param scale = 1;
  int power = 1;

  static Description describe() { return {"hidden", {{"scale", &WithHiddenMember::scale}}}; }
  Value<u32> operator()(const AnyDraws& draws) const { return draws.word32(0) * power; }
};

TEST_CASE("a member that could change behind the plan's back is refused") {
  const std::string message = test::input_error([] { Distribution{WithHiddenMember{}}; });
  CHECK(message.starts_with("hidden has a member that describe() does not list"));
}

struct Coarse {
  Param x;

  static Description describe() {
    return {.name = "coarse", .params = {{"x", &Coarse::x, range::positive}}, .yields_fp8 = true};
  }
  void constrain(const AnyConstraints& constraints) const {
    constraints.require_reach([&] { return x.as<double>(); });
  }
  Value<float> operator()(const AnyDraws& /*draws*/) const { return x.as<float>(); }
};

TEST_CASE("an fp8 of one's own is rounded to nearest, and a bad element or an overflow is marked") {
  const Coarse coarse{test::reference().upload(std::vector{3.1F, -1.0F, 1e6F})};
  for (const DType dtype : {DType::e4m3, DType::e5m2}) {
    const Numbers got = values(coarse, 3, dtype);
    CHECK((got[0] == 3 && std::isnan(got[1]) && std::isnan(got[2])));
  }
}

struct Sum {
  Param a = 10;
  Param b = 100;

  Value<float> operator()(const AnyDraws& /*draws*/) const { return a.as<float>() + b.as<float>(); }
};

struct ListedTwice : Sum {
  static Description describe() { return {"twice", {{"a", &Sum::a}, {"b", &Sum::a}}}; }
};

struct OnlyFlag {
  bool negates = false;

  static Description describe() { return {"flag"}; }
  Value<u32> operator()(const AnyDraws& draws) const { return draws.word32(0); }
};

struct NoVector : Sum {
  static Description describe() {
    return {.name = "none", .params = {{"a", &Sum::a}, {"b", &Sum::b}}, .sample = Sample::pick};
  }
};

struct NoSample {
  static Description describe() { return {"row"}; }
  template <class Real>
  void fill_row(const Row& /*row*/) const {}
};

struct NoLength : NoSample {
  static Description describe() { return {.name = "no_length", .sample = Sample::vector}; }
};

struct NoCheck : Sum {
  static Description describe() { return {"no_check", {{"a", &Sum::a}, {"b", &Sum::b}}}; }
  template <class Real>
  Value<bool> is_valid(DType /*dtype*/) const {
    return a.as<Real>() < b.as<Real>();
  }
};

TEST_CASE("a description that does not fit its struct is refused") {
  CHECK(refusal(ListedTwice{}) == Contains("list each member once"));
  CHECK(refusal(OnlyFlag{}) == Contains("does not list"));
  CHECK(refusal(NoVector{}) == Contains("write fill_row"));
  CHECK(refusal(NoSample{}) == Contains("which Sample"));
  CHECK(refusal(NoLength{}) == Contains("give a parameter the rank 1"));
  CHECK(refusal(NoCheck{}) == Contains("add a check"));
  CHECK_FALSE(std::is_copy_constructible_v<Family>);
}

enum class Scalars : u8 { overflows, reads_entry, reads_index };

struct OwnScalar {
  Param trait;
  Param x = 0.2;

  static Description describe() {
    return {.name = "own",
            .params = {{"trait", &OwnScalar::trait},
                       {"x", &OwnScalar::x, {"in (0.1, 0.3]", 0.1, 0.3, true}}},
            .own_bits = own_draws<3>};
  }
  Value<float> operator()(const AnyDraws& draws) const {
    switch (static_cast<Scalars>(trait.number())) {
      case Scalars::reads_entry: return x[1].as<float>();
      case Scalars::reads_index: return cast<float>(global_index());
      default: return x.as<float>() * unit(draws.word32(2)) * 1e6;
    }
  }
};

TEST_CASE("a scalar sampler sees neither entries nor its invocation") {
  CHECK(refusal(OwnScalar{Scalars::reads_entry}) == Contains("only fill_row"));
  CHECK(refusal(OwnScalar{Scalars::reads_index}) == Contains("depends on the tuning"));
}

TEST_CASE("a tensor gives what a number does, where values overflow and at the ends of a range") {
  const auto tensor = [](float x) { return test::reference().upload(std::vector{x}); };
  const Numbers wanted = values(OwnScalar{Scalars::overflows, 0.1F}, 40, DType::f16);
  CHECK(std::isinf(std::ranges::max(wanted)));
  CHECK(values(OwnScalar{Scalars::overflows, tensor(0.1F)}, 40, DType::f16) == wanted);
  // 0.3F is above the range's end, but only by rounding.
  const Numbers at_end = values(OwnScalar{Scalars::overflows, 0.3}, 40);
  CHECK(values(OwnScalar{Scalars::overflows, 0.3F}, 40) == at_end);
  CHECK(values(OwnScalar{Scalars::overflows, tensor(0.3F)}, 40) == at_end);
  CHECK(refusal(OwnScalar{Scalars::overflows, 0.30001F}) == Contains("must be in"));
  CHECK(std::isnan(values(OwnScalar{Scalars::overflows, tensor(0.30001F)}, 1)[0]));
}

struct Echo {
  Param n;

  static Description describe() {
    return {.name = "echo",
            .params = {{"n", &Echo::n, {"an i32", 0, 0x7fffffff, false, Range::Kind::whole}}},
            .output = Output::count};
  }
  Value<i32> operator()(const AnyDraws& /*draws*/) const { return n.as<i32>(); }
};

TEST_CASE("an integer in a tensor may lie at an end that no f32 holds") {
  CHECK(values(Echo{test::reference().upload<i32>({0x7fffffff})}, 1, DType::i32) ==
        Numbers{0x7fffffff});
}

enum class Rows : u8 { is_infinite, draws_eight, reduces_floats, draws_last, draws_past };

struct OwnPick {
  Param trait;
  Param x = Array(Numbers(4));

  static Description describe() {
    return {.name = "own",
            .params = {{"trait", &OwnPick::trait}, {"x", &OwnPick::x, range::finite, "", 1}},
            .sample = Sample::pick,
            .shared_from = 64,
            .yields_infinity = true};
  }
  template <class Real>
  void fill_row(const Row& row) const {
    if (trait.number() == static_cast<int>(Rows::draws_eight)) {
      row.draw_line(DType::f32, Uniform{}, 0, 8);
    } else if (trait.number() == static_cast<int>(Rows::reduces_floats)) {
      row.reduce(x[0].as<Real>(), std::plus());
    } else if (trait.number() >= static_cast<int>(Rows::draws_last)) {
      row.draw<Real>(Uniform{}, trait.number() == static_cast<int>(Rows::draws_last) ? 3 : 4);
    }
    row.store(0, log(x[0].as<Real>()));
  }
};

TEST_CASE("a sampler of vectors cannot share words between rows, or depend on the tuning") {
  CHECK(values(OwnPick{Rows::is_infinite}, 1) == Numbers{-range::infinity});
  CHECK(values(OwnPick{Rows::draws_last}, 1) == Numbers{-range::infinity});
  CHECK(std::isnan(values(OwnPick{Rows::draws_past}, 1)[0]));
  CHECK(refusal(OwnPick{Rows::draws_eight}) == Contains("into the next row"));
  CHECK(refusal(OwnPick{Rows::reduces_floats}) == Contains("reduces floats"));
}

struct CallsDirichlet {
  Param alpha;

  static Description describe() {
    Description description = Dirichlet::describe();
    description.name = "calls_dirichlet";
    description.params = {{"alpha", &CallsDirichlet::alpha, range::positive, "", 1}};
    return description;
  }
  template <class Real>
  void fill_row(const Row& row) const {
    Dirichlet{alpha}.fill_row<Real>(row);
  }
};

TEST_CASE("a sampler of vectors can call a built-in one") {
  const Array alpha(Numbers{2, 3, 5});
  CHECK(values(CallsDirichlet{alpha}, 3) == values(Dirichlet{alpha}, 3));
}

struct Handover {
  Param shape = 1;

  static Description describe() { return {"handover", {{"shape", &Handover::shape}}}; }
  std::optional<Distribution> resolve() const {
    return shape.is_comptime() ? std::optional<Distribution>(Exponential{}) : std::nullopt;
  }
  Value<float> operator()(const AnyDraws& /*draws*/) const { return -1; }
};

TEST_CASE("a distribution that resolves to another is that one, in a fill and in a draw") {
  const Handover fixed{Param::comptime(1)};
  CHECK(values(fixed, 4) == values(Exponential{}, 4));
  CHECK(values(Handover{}, 1) == Numbers{-1});
  const Kernel kernel({.name = "drawn", .workgroup_size = 4}, [&](Out<float> out) {
    out[global_index()] = draw<float>(fixed, KeyArg{1, 2}, global_index());
  });
  const Buffer<float> out = test::reference().empty<float>(4);
  test::reference().launch(kernel, 4, out);
  CHECK(test::numbers_of(out) == values(Exponential{}, 4));
}

}  // namespace
}  // namespace variate
