#include "tools/bench/heston.hpp"

#include "variate/variate.hpp"

namespace variate::bench {
namespace {

constexpr u32 steps = 252;

/// The Heston model, by Euler steps of the log price and the variance.
class HestonPath {
 public:
  void step(Value<float> z, Value<float> other) {
    constexpr float dt = 1.0F / steps;
    const Value<float> positive = max(variance_, 0);
    const Value<float> deviation = sqrt(positive * dt);
    log_price_ += fma(deviation, z, (0.03 - positive / 2) * dt);
    variance_ += fma(deviation * 0.3, fma(z, -0.7, other * 0.714), 2 * (0.04 - positive) * dt);
  }

  Value<float> payoff() const { return max(100 * exp(log_price_.read()) - 100, 0); }

 private:
  Var<float> log_price_{0, "log_price"};
  Var<float> variance_{0.04, "variance"};
};

}  // namespace

Kernel heston_by_stream() {
  return {"heston_by_stream", [](Out<float> payoffs, KeyArg key) {
            HestonPath path;
            RandomStream rng(key, global_index());
            for_<u32>(0, steps, [&](Value<u32> /*step*/) {
              const Value<float> z = rng.next<float>(Normal{});
              const Value<float> other = rng.next<float>(Normal{});
              path.step(z, other);
            });
            payoffs[global_index()] = path.payoff();
          }};
}

Kernel heston_by_lines(int line_size) {
  return {"heston_by_lines", [=](Out<float> payoffs, KeyArg key) {
            HestonPath path;
            const u32 lines = 2 * steps / line_size;
            for_<u32>(0, lines, [&](Value<u32> line) {
              const Value<u64> number = global_index() * lines + cast<u64>(line);
              const Line<float> z = draw_line<float>(Normal{}, key, number, line_size);
              for (int k = 0; k < line_size; k += 2) {
                path.step(z[k], z[k + 1]);
              }
            });
            payoffs[global_index()] = path.payoff();
          }};
}

}  // namespace variate::bench
