#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <doctest/doctest.h>

#include "tests/support/accuracy.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/distributions/params/dtype_limits.hpp"
#include "variate/ir/core/evaluate.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// The bits that rounding must give, for chosen numbers and words.
template <class Narrow>
class Roundings {
 public:
  /// For x and -x. `below` and `above` are the bits of its neighbours, and `share` is how far it
  /// lies between them.
  void expect(float x, u32 below, u32 above, Number share) {
    const auto ups = static_cast<u32>(share * 0x1p32L);
    expect_both(x, 0, below);
    expect_both(x, ~ups, below);
    if (ups > 0) {
      expect_both(x, ~ups + 1, above);
      expect_both(x, ~0U, above);
    }
  }

  void expect_nan(u32 quiet) {
    for (const u32 word : {0U, ~0U}) {
      for (const u32 nan : {0x7f800001U, 0x7fc00000U, 0xffffffffU}) {
        add(std::bit_cast<float>(nan), word, quiet);
      }
    }
  }

  void check() const {
    check_on(test::reference());
    for (const Device& device : test::other_devices()) {
      check_on(device);
    }
  }

 private:
  using Bits = decltype(Narrow::bits);

  void add(float x, u32 word, u32 bits) {
    pairs_.push_back(u64{std::bit_cast<u32>(x)} << 32 | word);
    expected_.push_back(static_cast<Bits>(bits));
  }

  void expect_both(float x, u32 word, u32 bits) {
    add(x, word, bits);
    add(-x, word, bits | 1U << (8 * sizeof(Bits) - 1));
  }

  void check_on(const Device& device) const {
    const auto round = [](Value<u64> pair) {
      const Value<float> x = bit_cast<float>(high_half(pair));
      return bit_cast<Bits>(stochastic_round<Narrow>(x, low_half(pair)));
    };
    INFO(device.info().name);
    CHECK(test::first_difference(test::map_on<Bits>(device, round, pairs_), expected_) ==
          pairs_.size());
  }

  /// The bits of a number over a word.
  std::vector<u64> pairs_;
  std::vector<Bits> expected_;
};

/// Some of every binade, those of the subnormals too.
std::vector<float> spread_of_floats() {
  std::vector<float> all;
  for (u32 bits = 1; bits < 0x7f800000; bits += bits < 0x800000 ? bits / 2 + 1 : 0x1abcdf) {
    all.push_back(std::bit_cast<float>(bits));
  }
  return all;
}

TEST_CASE_TEMPLATE("stochastic rounding goes up for just the share of words that leaves no bias",
                   Half, f16, bf16) {
  constexpr DType dtype = dtype_of<Half>();
  const auto bits_for = [](Number x) {
    return static_cast<u32>(
        ir::evaluate(ir::Op::convert, dtype, DType::f32, {ir::to_bits(static_cast<float>(x))}));
  };
  std::vector<float> inputs = {0,        1,        65504,    65519,     65535,  65536,
                               0x1p-14F, 0x1p-24F, 0x1p-56F, 0x1p-149F, 3.4e38F};
  std::ranges::copy(spread_of_floats(), std::back_inserter(inputs));
  Roundings<Half> roundings;
  for (const float x : inputs) {
    const Number below = -ceiling_in(dtype, -Number{x}) + 0;
    const Number above = ceiling_in(dtype, x);
    roundings.expect(x, bits_for(below), bits_for(above),
                     above == below ? 0 : (x - below) / (above - below));
  }
  roundings.expect(infinity, bits_for(infinity), 0, 0);
  roundings.expect_nan(dtype == DType::f16 ? 0x7e00 : 0x7fc0);
  roundings.check();
}

/// The magnitude of each code of an fp8, from the format's definition. The last is the first code
/// that is not finite, with the value that it would have if it were.
std::vector<float> magnitudes_of(DType dtype) {
  const int steps = dtype == DType::e4m3 ? 8 : 4;
  const int bias = dtype == DType::e4m3 ? 7 : 15;
  std::vector<float> all(dtype == DType::e4m3 ? 0x80 : 0x7d);
  for (int code = 0; std::cmp_less(code, all.size()); ++code) {
    const int exponent = code / steps;
    const float fraction = static_cast<float>(code % steps) / static_cast<float>(steps);
    all[code] =
        exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
  }
  return all;
}

TEST_CASE_TEMPLATE("stochastic rounding has exact odds between every two neighbours", Fp8, e4m3,
                   e5m2) {
  constexpr DType dtype = dtype_of<Fp8>();
  const std::vector<float> magnitudes = magnitudes_of(dtype);
  const auto overflow = static_cast<u32>(magnitudes.size() - 1);
  CHECK(magnitudes[overflow - 1] == greatest(dtype));
  CHECK(magnitudes[1] == least_positive(dtype));

  std::vector<float> inputs = spread_of_floats();
  inputs.insert(inputs.end(), {std::numeric_limits<float>::max(), infinity});
  for (const float x : magnitudes) {
    inputs.insert(inputs.end(),
                  {x, std::nextafter(x, 0.0F), std::nextafter(x, infinity), x * 1.03F});
  }
  Roundings<Fp8> roundings;
  for (const float x : inputs) {
    const auto code =
        static_cast<u32>(std::ranges::upper_bound(magnitudes, x) - magnitudes.begin() - 1);
    const Number below = magnitudes[code];
    roundings.expect(x, code, code + 1,
                     code == overflow ? 0 : (x - below) / (magnitudes[code + 1] - below));
  }
  roundings.expect_nan(dtype == DType::e4m3 ? 0x7f : 0x7e);
  roundings.check();
}

TEST_CASE_TEMPLATE("stochastic rounding by key equals the fill of a tensor", Narrow, f16, bf16,
                   e4m3, e5m2) {
  std::vector<float> values(1001);
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = std::ldexp(std::sin(static_cast<float>(k)), static_cast<int>(k % 45) - 25);
  }
  values[7] = -infinity;
  values[8] = std::numeric_limits<float>::quiet_NaN();
  const Kernel kernel("round", [](In<float> in, Out<Narrow> out, KeyArg key) {
    const auto i = global_index();
    if_(i < out.size(), [&] { out[i] = stochastic_round<Narrow>(in[i], key, i); });
  });
  const Device& reference = test::reference();
  const Buffer<Narrow> out = reference.empty<Narrow>(values.size());
  reference.launch(kernel, out.size(), reference.upload(values), out, Key{5, 6});
  const test::Bytes expected = test::bytes_of(out);
  for (const Device& device : test::compiled_devices()) {
    INFO(device.info().name);
    const Buffer<float> x = device.upload(values);
    const Buffer<Narrow> own = device.empty<Narrow>(x.size());
    device.launch(kernel, x.size(), x, own, Key{5, 6});
    CHECK(test::bytes_of(own) == expected);
    CHECK(test::bytes_of(test::filled(device, StochasticRound{x}, dtype_of<Narrow>(), x.size(),
                                      {5, 6})) == expected);
  }
}

TEST_CASE("a number beyond an fp8 is refused, and in a tensor it overflows") {
  const auto refusal = [](double x, DType dtype) {
    return test::input_error([&] { Distribution(StochasticRound{x}).check(dtype); });
  };
  CHECK(refusal(-448, DType::e4m3) == "nothing was thrown");
  CHECK(refusal(57344, DType::e5m2) == "nothing was thrown");
  CHECK(refusal(-449, DType::e4m3) ==
        "stochastic_round: e4m3 cannot hold values that may reach 449; use the dtype f32");
  CHECK(refusal(57345, DType::e5m2).ends_with("use the dtype f32"));

  const Device& device = test::reference();
  const StochasticRound vast{device.upload(std::vector{1e5F, -1e5F})};
  const auto bits = [&](DType dtype) {
    return test::bytes_of(test::filled(device, vast, dtype, 2, {}));
  };
  CHECK(bits(DType::e4m3) == test::Bytes{std::byte{0x7f}, std::byte{0xff}});
  CHECK(bits(DType::e5m2) == test::Bytes{std::byte{0x7c}, std::byte{0xfc}});
}

TEST_CASE("stochastic rounding by key equals the fill under every engine that can be drawn from") {
  const Device device = test::reference();
  constexpr float x = 1 + 0x1p-9F;
  for (const Engine* engine : engines()) {
    if (engine->kind != Engine::Kind::counter && engine->kind != Engine::Kind::sequential) {
      continue;
    }
    INFO(engine->name);
    const Kernel kernel({.name = "round", .workgroup_size = 32}, [&](Out<bf16> out, KeyArg key) {
      const auto i = global_index();
      out[i] = stochastic_round<bf16>(x, key, i, *engine);
    });
    const Buffer<bf16> out = device.empty<bf16>(32);
    device.launch(kernel, out.size(), out, Key{5, 6});
    const AnyBuffer filled = test::filled(device, StochasticRound{x}, DType::bf16, out.size(),
                                          {5, 6}, {.engine = *engine});
    CHECK(test::bytes_of(out) == test::bytes_of(filled));
  }
}

TEST_CASE("stochastic rounding to f32 has the same odds in every binade") {
  const auto fed = [](const Device& device, const Param& x, u32 word) {
    const FillOptions options{.engine = test::constant_engine(), .tuning = {.workgroup_size = 1}};
    return test::numbers_of(
        test::filled(device, StochasticRound{x}, DType::f32, 1, {word}, options))[0];
  };
  // The share is in units of 2^-32, and so is the number of words that round up.
  for (const u32 share : {8U, 1U << 30, 3U << 30}) {
    for (const int exponent : {-125, -110, -70, -45, -1, 0, 1, 127}) {
      const double below = std::ldexp(2 - 0x1p-22, exponent);
      const double gap = std::ldexp(0x1p-23, exponent);
      const double x = below + gap * share * 0x1p-32;
      for (const Device& device : {test::flushing_reference(), Device::open("cpu")}) {
        INFO(share, " of 2^32 at 2^", exponent, " on ", device.info().name);
        for (const Param& param : {Param(x), Param(device.upload(std::vector{x}))}) {
          CHECK(fed(device, param, ~share) == below);
          CHECK(fed(device, param, ~share + 1) == below + gap);
        }
      }
    }
  }
  for (const u32 word : {0U, ~0U}) {
    CHECK(fed(test::reference(), 1e-39, word) == 0);
  }
}

TEST_CASE("stochastic rounding in a kernel refuses other dtypes") {
  const auto trace = [] {
    return Kernel("round",
                  [](Value<float> x, Out<float> out) { out[0] = stochastic_round<float>(x, 0U); });
  };
  CHECK_THROWS_AS(trace(), KernelError);
}

}  // namespace
}  // namespace variate
