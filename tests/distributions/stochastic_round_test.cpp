#include <bit>
#include <cmath>

#include <doctest/doctest.h>

#include "tests/support/accuracy.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/distributions/params/dtype_limits.hpp"
#include "variate/ir/core/evaluate.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

/// The bits of x over a word.
u64 pair_of(float x, u32 word) {
  return u64{std::bit_cast<u32>(x)} << 32 | word;
}

template <class Half>
std::vector<u16> rounded(const Device& device, const std::vector<u64>& pairs) {
  const auto function = [](Value<u64> pair) {
    return bit_cast<u16>(stochastic_round<Half>(bit_cast<float>(high_half(pair)), low_half(pair)));
  };
  return test::map_on<u16>(device, function, pairs);
}

TEST_CASE_TEMPLATE("stochastic rounding goes up for just the share of words that leaves no bias",
                   Half, f16, bf16) {
  constexpr DType dtype = dtype_of<Half>();
  std::vector<u64> pairs;
  std::vector<u16> expected;
  const auto expect = [&](float x, u32 word, Number magnitude) {
    const auto bits = static_cast<u16>(ir::evaluate(ir::Op::convert, dtype, DType::f32,
                                                    {ir::to_bits(static_cast<float>(magnitude))}));
    pairs.insert(pairs.end(), {pair_of(x, word), pair_of(-x, word)});
    expected.insert(expected.end(), {bits, static_cast<u16>(bits | 0x8000)});
  };
  std::vector<float> inputs = {0,        1,        65504,    65519,     65535,  65536,
                               0x1p-14F, 0x1p-24F, 0x1p-56F, 0x1p-149F, 3.4e38F};
  // Every binade, those of the subnormals too.
  for (u32 bits = 1; bits < 0x7f800000; bits += bits < 0x800000 ? bits / 2 + 1 : 0x1abcdf) {
    inputs.push_back(std::bit_cast<float>(bits));
  }
  for (const float x : inputs) {
    const Number below = -ceiling_in(dtype, -Number{x}) + 0;
    const Number above = ceiling_in(dtype, x);
    const auto ups = above == below ? 0 : static_cast<u32>((x - below) / (above - below) * 0x1p32L);
    expect(x, 0, below);
    expect(x, ~ups, below);
    if (ups > 0) {
      expect(x, ~ups + 1, above);
      expect(x, ~0U, above);
    }
  }
  for (const u32 word : {0U, ~0U}) {
    expect(std::numeric_limits<float>::infinity(), word, std::numeric_limits<float>::infinity());
    for (const u32 nan : {0x7f800001U, 0x7fc00000U, 0xffffffffU}) {
      pairs.push_back(pair_of(std::bit_cast<float>(nan), word));
      expected.push_back(dtype == DType::f16 ? 0x7e00 : 0x7fc0);
    }
  }
  CHECK(test::first_difference(rounded<Half>(test::reference(), pairs), expected) == pairs.size());
  for (const Device& device : test::other_devices()) {
    INFO(device.info().name);
    CHECK(test::first_difference(rounded<Half>(device, pairs), expected) == pairs.size());
  }
}

TEST_CASE_TEMPLATE("stochastic rounding by key equals the fill of a tensor", Half, f16, bf16) {
  const Device device = Device::best();
  std::vector<float> values(1000);
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = std::ldexp(std::sin(static_cast<float>(k)), static_cast<int>(k % 40) - 25);
  }
  values[7] = -std::numeric_limits<float>::infinity();
  const Buffer<float> x = device.upload(values);
  const Kernel kernel("round", [](In<float> in, Out<Half> out, KeyArg key) {
    const auto i = global_index();
    if_(i < out.size(), [&] { out[i] = stochastic_round<Half>(in[i], key, i); });
  });
  const Buffer<Half> out = device.empty<Half>(x.size());
  device.launch(kernel, x.size(), x, out, Key{5, 6});
  CHECK(test::bytes_of(out) == test::bytes_of(test::filled(device, StochasticRound{x},
                                                           dtype_of<Half>(), x.size(), {5, 6})));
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
