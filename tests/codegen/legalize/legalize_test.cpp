#include "variate/codegen/legalize/legalize.hpp"

#include <cmath>
#include <random>

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "variate/ir/core/half.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/text/print.hpp"

namespace variate {
namespace {

Kernel legalized(const Kernel& kernel, const codegen::Capabilities& target) {
  return Kernel(
      std::make_shared<const ir::Program>(codegen::legalize(kernel.program(), target).program));
}

template <class T>
float as_float(T x) {
  if constexpr (std::same_as<T, float>) {
    return x;
  } else {
    return to_float(x);
  }
}

/// How many results change once `operation`, of `arity` inputs in a row, is legalized.
template <class From, class To, class Operation>
int changed_results(const std::vector<From>& inputs, int arity, const codegen::Capabilities& target,
                    const Device& device, const Operation& operation) {
  const Kernel kernel("operation", [&](In<From> in, Out<To> out) {
    const Value<u64> i = global_index();
    if_(i < out.size(), [&] { out[i] = operation(in.load_line(i * arity, arity)); });
  });
  const Kernel rewritten = legalized(kernel, target);
  REQUIRE(ir::print(rewritten.program()) != ir::print(kernel.program()));
  const auto run = [&](const Device& on, const Kernel& version) {
    const Buffer<To> out = on.empty<To>(inputs.size() / arity);
    on.launch(version, out.size(), on.upload(inputs), out);
    return out.read();
  };
  const std::vector<To> expected = run(test::reference(), kernel);
  const std::vector<To> actual = run(device, rewritten);
  int changed = 0;
  for (std::size_t k = 0; k < expected.size(); ++k) {
    const bool both_nan = std::isnan(as_float(actual[k])) && std::isnan(as_float(expected[k]));
    changed += both_nan || ir::to_bits(actual[k]) == ir::to_bits(expected[k]) ? 0 : 1;
  }
  return changed;
}

template <class Half>
void check_conversions(const codegen::Capabilities& target) {
  std::vector<Half> halves;
  for (u32 bits = 0; bits <= 0xffff; ++bits) {
    halves.push_back({static_cast<u16>(bits)});
  }
  // Each value, the tie after it, and the floats next to that tie.
  std::vector<float> floats = {65519.996F, 65520.0F, 1e30F, 1e-30F, std::bit_cast<float>(~0U)};
  for (std::size_t k = 0; k + 1 < halves.size(); ++k) {
    const float x = to_float(halves[k]);
    const float next = to_float(halves[k + 1]);
    const float tie = x + (next - x) / 2;
    floats.insert(floats.end(), {x, std::nextafter(tie, x), tie, std::nextafter(tie, next)});
  }
  // The interpreter that flushes subnormals shows that none is computed with.
  const Device device = test::flushing_reference();
  const auto widen = [](const Line<Half>& x) { return cast<float>(x[0]); };
  const auto narrow = [](const Line<float>& x) { return cast<Half>(x[0]); };
  CHECK(changed_results<Half, float>(halves, 1, target, device, widen) == 0);
  CHECK(changed_results<float, Half>(floats, 1, target, device, narrow) == 0);
}

TEST_CASE("f16 converts by integers as it does natively, at every value and tie") {
  check_conversions<f16>({.has_f16_conversion = false});
}

TEST_CASE("bf16 converts by integers as it does natively, at every value and tie") {
  check_conversions<bf16>({.has_bf16_conversion = false});
}

TEST_CASE("an fma through f64 rounds once") {
  // (1 + e)(1 - e) is a hair under 1. Scaled to half a unit of c, it leaves the sum a hair from a
  // tie, and f64 cannot hold the hair.
  std::mt19937 random(1);
  std::vector<float> operands;
  int wrong_if_rounded_twice = 0;
  for (int k = 0; k < 20000; ++k) {
    const float c = std::bit_cast<float>(static_cast<u32>(random()));
    const float e = static_cast<float>(random() % 64) * 0x1p-23F;
    const int half_unit = std::isnormal(c) ? std::ilogb(c) - 24 : -150;
    const float a = std::ldexp(1 + e, half_unit / 2);
    const float b = std::ldexp(k % 2 == 0 ? 1 - e : e - 1, half_unit - half_unit / 2);
    operands.insert(operands.end(), {a, b, c});
    const auto twice = static_cast<float>(static_cast<double>(a) * b + c);
    wrong_if_rounded_twice += std::isfinite(c) && twice != std::fma(a, b, c) ? 1 : 0;
  }
  REQUIRE(wrong_if_rounded_twice > 5000);
  const auto fused = [](const Line<float>& x) { return fma(x[0], x[1], x[2]); };
  for (const Device& device : test::compiled_devices()) {
    INFO(test::label(device));
    if (device.info().has_f64) {
      CHECK(changed_results<float, float>(operands, 3, {.has_f32_fma = false}, device, fused) == 0);
    }
  }
}

}  // namespace
}  // namespace variate
