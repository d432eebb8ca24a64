#include <cmath>

#include <doctest/doctest.h>

#include "tests/distributions/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

constexpr Key key{3, 4};
constexpr u64 size = 1000;

/// A last bit may turn an acceptance, and so give another value altogether, but only rarely.
void check_near_exact(const Distribution& distribution, DType dtype) {
  const std::vector<double> exact =
      test::numbers_of(test::filled(test::reference(), distribution, dtype, size, key));
  const FillOptions options{.math = Math::fast, .tuning = {1, 1, 1, 32}};
  for (const Device& device : test::compiled_devices()) {
    if (device.info().kind != DeviceKind::gpu || (size_of(dtype) == 8 && !device.info().has_f64)) {
      continue;
    }
    const std::vector<double> fast =
        test::numbers_of(test::filled(device, distribution, dtype, size, key, options));
    int others = 0;
    for (u64 k = 0; k < size; ++k) {
      others += std::abs(fast[k] - exact[k]) <= 1e-3 * std::abs(exact[k]) + 1e-5 ? 0 : 1;
    }
    CHECK_MESSAGE(others <= 2, test::label(distribution, dtype), " on ", test::label(device));
  }
}

TEST_CASE("on every GPU, fast math stays close to exact math") {
  std::vector<Distribution> distributions = test::typical_distributions();
  distributions.insert(distributions.end(), {Gamma{0.7}, Vonmises{100, 4}, Poisson{1000}});
  for (const Distribution& distribution : distributions) {
    for (const DType dtype : {DType::f32, DType::f64}) {
      if (distribution.family().yields(dtype)) {
        check_near_exact(distribution, dtype);
      }
    }
  }
}

}  // namespace
}  // namespace variate
