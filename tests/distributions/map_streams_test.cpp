#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "variate/variate.hpp"

namespace variate::test {
namespace {

constexpr Key key{.seed = 42, .stream = 3};

Value<float> two_draws(RandomStream& rng) {
  const Value<float> z = rng.next<float>(Normal{});
  return z + rng.next<float>(Gamma{.shape = 2});
}

TEST_CASE("an element's stream is the one of its index, in any layout, shard and device") {
  const Kernel by_hand({.name = "by_hand", .workgroup_size = 40},
                       [](Out<float> out, KeyArg own_key) {
                         RandomStream rng(own_key, global_index());
                         out[global_index()] = two_draws(rng);
                       });
  const Buffer<float> whole = reference().empty<float>(480);
  reference().launch(by_hand, whole.size(), whole, key);
  const std::vector<float> expected = whole.read();

  const Elementwise noise("noise", two_draws);
  for (const Device& device : compiled_devices()) {
    INFO(label(device));
    const Buffer<float> out = device.empty<float>(whole.size());
    map(out, noise(key));
    CHECK(out.read() == expected);

    map(AnyTensor(out, {8, 21}, {1, 8}), noise(key).within({{12, 40}, {3, 17}}));
    const std::vector<float> part = out.read();
    for (u64 k = 0; k < u64{8} * 21; ++k) {
      REQUIRE(part[k] == expected[(3 + k % 8) * 40 + 17 + k / 8]);
    }
  }
}

TEST_CASE("an element may draw what a fill has at its index") {
  const Elementwise normal("normal", [](KeyArg own_key, ElementIndex index) {
    return draw<float>(Normal{}, own_key, index);
  });
  const Buffer<float> filled = reference().empty<float>(100);
  const Buffer<float> mapped = reference().empty<float>(100);
  fill(filled, Normal{}, key);
  map(mapped, normal(key));
  CHECK(mapped.read() == filled.read());
  CHECK_THROWS_WITH_AS(normal(1.0F, 2.0F), doctest::Contains("needs a Key"), InputError);
}

TEST_CASE("a Monte Carlo estimate is one call, with the same bits everywhere") {
  const Elementwise square("square", [](RandomStream& rng) {
    const Value<float> z = rng.next<float>(Normal{});
    return z * z;
  });
  constexpr u64 count = 50'000;
  const auto estimate = [&](const Device& device) {
    const Buffer<float> sum = device.empty<float>(1);
    reduce(sum, square(key).over({count}));
    return sum.read()[0];
  };
  const float expected = estimate(reference());
  // Five standard errors, since the square of a normal has the variance 2.
  CHECK(std::abs(expected / count - 1) < 5 * std::sqrt(2.0 / count));
  for (const Device& device : compiled_devices()) {
    INFO(label(device));
    CHECK(estimate(device) == expected);
  }
}

TEST_CASE("a scan of draws is the same random walk everywhere") {
  const Elementwise step("step", [](RandomStream& rng) { return rng.next<float>(Normal{}); });
  const auto walk = [&](const Device& device) {
    const Buffer<float> positions = device.empty<float>(10'000);
    scan(positions, step(key).over({positions.size()}));
    return positions.read();
  };
  const std::vector<float> expected = walk(reference());
  for (const Device& device : compiled_devices()) {
    INFO(label(device));
    CHECK(walk(device) == expected);
  }
}

TEST_CASE("a bad parameter in a map is reported") {
  const Elementwise count("count", [](RandomStream& rng, Value<float> rate) {
    return rng.next<i32>(Poisson{.lam = rate});
  });
  const Device device = Device::open("cpu");
  const Buffer<i32> out = device.empty<i32>(2);
  const auto run = [&](float rate) {
    map(out, count(key, device.upload<float>({1, rate})));
    device.synchronize();
  };
  CHECK_NOTHROW(run(3));
  CHECK_THROWS_AS(run(-3), InputError);
}

}  // namespace
}  // namespace variate::test
