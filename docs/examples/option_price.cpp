// The price of a European call by Monte Carlo. The payoffs are summed in an order that is fixed, so
// the price has the same bits on every device.

#include <numbers>

#include "example.hpp"

using namespace variate;

namespace {

struct Option {
  double spot = 100;
  double strike = 105;
  double rate = 0.03;
  double volatility = 0.2;
  double years = 1;
};

constexpr int steps = 16;

/// The option is comptime: its numbers are folded into the kernel.
Elementwise payoff_of(const Option& option) {
  const double step_years = option.years / steps;
  const Normal log_return{
      .loc = (option.rate - option.volatility * option.volatility / 2) * step_years,
      .scale = option.volatility * std::sqrt(step_years)};

  const auto body = [=](RandomStream& rng) {
    Var<float> growth(0, "growth");
    for_<u32>(0, steps, [&](Value<u32> /*step*/) { growth += rng.next<float>(log_return); });
    return max(option.spot * exp(growth) - option.strike, 0);
  };
  return {"payoff", body};
}

double simulated_price(const Device& device, const Option& option, u64 paths) {
  const Buffer<float> sum = device.empty<float>(1);
  reduce(sum, payoff_of(option)(Key{.seed = 2026}).over({paths}));
  return sum.read()[0] / static_cast<double>(paths) * std::exp(-option.rate * option.years);
}

double black_scholes_price(const Option& option) {
  const auto cdf = [](double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; };
  const double spread = option.volatility * std::sqrt(option.years);
  const double discounted_strike = option.strike * std::exp(-option.rate * option.years);
  const double d = std::log(option.spot / discounted_strike) / spread + spread / 2;
  return option.spot * cdf(d) - discounted_strike * cdf(d - spread);
}

void example(const Device& device) {
  const Option option;
  const double price = simulated_price(device, option, 1 << 18);
  // A payoff's deviation is 12.5, so the standard error of 2^18 paths is 0.025.
  expect(std::abs(price - black_scholes_price(option)) < 5 * 0.025,
         "the price " + std::to_string(price) + " agrees with Black and Scholes");
  expect(simulated_price(device, option, 512) ==
             simulated_price(Device::open("reference"), option, 512),
         "the interpreter gives the same bits");
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, example);
}
