#include <algorithm>
#include <cmath>
#include <random>

#include <doctest/doctest.h>

#include "tests/distributions/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/distributions/params/dtype_limits.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

/// Of any magnitude, and often near the least or the greatest that the Real has.
double odd_number(std::mt19937& random, const Range& range, DType dtype) {
  const int most = dtype == DType::f64 ? 1023 : 127;
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  const std::array exponents = {below(2 * most) - most, below(30) - most, most - below(30),
                                below(16) - 8};
  const double size = std::ldexp(1 + below(1000) / 1000.0, exponents.at(below(4)));
  if (range.kind == Range::Kind::whole) {
    return std::floor(std::ldexp(1 + below(1000) / 1000.0, below(33)));
  }
  if (range.contains(0) && below(8) == 0) {
    return 0;
  }
  return range.low < 0 && below(2) == 0 ? -size : size;
}

void check_values(const Distribution& distribution, DType dtype) {
  const auto on = [&](const Device& device) {
    return test::filled(device, distribution, dtype, 32, {1}, {.tuning = {1, 32, 1, 1}});
  };
  // The logarithm of a gamma reaches down to -44 / shape.
  const bool may_be_infinite = distribution.family().name() == "log_gamma" &&
                               distribution.params()[0].number() < 44 / greatest(dtype);
  const auto is_plain = [&](double x) {
    return x == 0 || (may_be_infinite && x == -range::infinity) ||
           (std::abs(x) >= least_positive(dtype) && std::isfinite(x));
  };
  INFO(test::label(distribution, dtype));
  const AnyBuffer values = on(test::reference());
  CHECK(std::ranges::all_of(test::numbers_of(values), is_plain));
  CHECK(test::bytes_of(values) == test::bytes_of(on(test::flushing_reference())));
}

TEST_CASE("any real parameters are refused, or give finite values that flushing leaves alone") {
  std::mt19937 random(1);
  for (Distribution distribution : test::typical_distributions()) {
    const Description& description = distribution.family().description;
    if (description.output != Output::real) {
      continue;
    }
    int accepted = 0;
    for (int round = 0; round < 400; ++round) {
      const DType dtype = std::array{DType::f32, DType::f32, DType::bf16, DType::f64}[round % 4];
      for (const ParamInfo& info : description.params) {
        // The width of a point must be that of the output's rows.
        if (info.name != description.width_param && info.range.kind != Range::Kind::choice) {
          distribution.set(info.name, odd_number(random, info.range, dtype));
        }
      }
      if (test::input_error([&] { distribution.check(dtype); }) == "nothing was thrown") {
        check_values(distribution, dtype);
        ++accepted;
      }
    }
    CHECK_MESSAGE(accepted > 20, description.name);
  }
}

}  // namespace
}  // namespace variate
