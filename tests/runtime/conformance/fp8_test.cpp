// The fp8 conversions, against a search among the numbers that each format defines.

#include <cmath>
#include <limits>

#include "tests/runtime/conformance/every_device.hpp"
#include "variate/ir/core/half.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::test {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

struct Format {
  int mantissa_bits;
  int bias;
  int greatest_code;
  float overflow;

  /// Takes every exponent as that of a number.
  float magnitude(int code) const {
    const int exponent = code >> mantissa_bits;
    const int significand = code % (1 << mantissa_bits) + (exponent > 0 ? 1 << mantissa_bits : 0);
    return std::ldexp(static_cast<float>(significand),
                      std::max(exponent, 1) - bias - mantissa_bits);
  }

  float value(int code) const {
    const int low = code % 128;
    const float special = low == greatest_code + 1 ? overflow : nan;
    return (code < 128 ? 1.0F : -1.0F) * (low <= greatest_code ? magnitude(low) : special);
  }

  float nearest(float x) const {
    int code = 0;
    for (; code <= greatest_code; ++code) {
      const float tie = (magnitude(code) + magnitude(code + 1)) / 2;
      if (std::abs(x) < tie || (std::abs(x) == tie && code % 2 == 0)) {
        break;
      }
    }
    return std::isnan(x) ? nan : std::copysign(value(code), x);
  }

  /// Each number and each tie, with the floats on both sides of it.
  std::vector<float> boundaries() const {
    std::vector<float> all = {nan, infinity, -infinity, 1e38F, -1e-38F};
    for (int code = 0; code <= greatest_code + 1; ++code) {
      for (const float x : {magnitude(code), (magnitude(code) + magnitude(code + 1)) / 2}) {
        for (const float near : {std::nextafter(x, 0.0F), x, std::nextafter(x, infinity)}) {
          all.insert(all.end(), {near, -near});
        }
      }
    }
    return all;
  }
};

bool is_same(float a, float b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

template <class T>
void check_format(const Format& format, T (*round_on_host)(float)) {
  const std::vector<float> inputs = format.boundaries();
  std::vector<T> codes;
  for (int code = 0; code < 256; ++code) {
    codes.push_back({static_cast<u8>(code)});
    CHECK_MESSAGE(is_same(to_float(codes.back()), format.value(code)), code);
  }
  for (const float x : inputs) {
    CHECK_MESSAGE(is_same(format.value(round_on_host(x).bits), format.nearest(x)), x);
  }

  const Kernel kernel("fp8", [](In<float> in, Out<T> rounded, In<T> narrow, Out<float> widened) {
    const Value<u64> i = global_index();
    if_(i < in.size(), [&] { rounded[i] = cast<T>(in[i]); });
    if_(i < 32, [&] { widened.store_line(8 * i, cast<float>(narrow.load_line(8 * i, 8))); });
  });
  on_every_device([&](const Device& device) {
    const Buffer<T> rounded = device.empty<T>(inputs.size() + 1).slice(1, inputs.size());
    const Buffer<float> widened = device.empty<float>(256);
    device.launch(kernel, inputs.size(), device.upload(inputs), rounded, device.upload(codes),
                  widened);
    const std::vector<T> results = rounded.read();
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      CHECK_MESSAGE(is_same(format.value(results[k].bits), format.nearest(inputs[k])), inputs[k]);
    }
    const std::vector<float> values = widened.read();
    for (int code = 0; code < 256; ++code) {
      CHECK_MESSAGE(is_same(values[code], format.value(code)), code);
    }
  });
}

TEST_CASE("e4m3 has every number up to 448, and overflows to NaN") {
  const Format format{.mantissa_bits = 3, .bias = 7, .greatest_code = 0x7e, .overflow = nan};
  REQUIRE(format.value(0x7e) == 448);
  check_format(format, to_e4m3);
}

TEST_CASE("e5m2 has every number up to 57,344, and overflows to infinity") {
  const Format format{.mantissa_bits = 2, .bias = 15, .greatest_code = 0x7b, .overflow = infinity};
  REQUIRE(format.value(0x7b) == 57344);
  check_format(format, to_e5m2);
}

}  // namespace
}  // namespace variate::test
