// A beta kernel written by hand, with its own engine and its own rejection loop: x / (x + y) of two
// gammas by Marsaglia and Tsang's method.

#include <algorithm>

#include "example.hpp"

using namespace variate;

namespace {

/// The engine: each draw replaces the state with its hash.
Value<u32> pcg_hash(Value<u32> state) {
  const auto body = [](Value<u32> x) {
    const Value<u32> s = x * 747796405 + 2891336453U;
    const Value<u32> w = (s ^ (s >> ((s >> 28) + 4))) * 277803737;
    return w ^ (w >> 22);
  };
  return call({"pcg_hash", {"x"}}, body, state);
}

/// The logarithm of a gamma variate. The variate itself underflows for a tiny shape, and two zeros
/// would give 0 / 0.
Value<float> log_gamma_variate(Value<float> shape, Var<u32>& state) {
  const auto draw_word = [&] {
    state = pcg_hash(state);
    return state.read();
  };
  const Value<float> d = select(shape < 1, shape + 1, shape) - 1.0 / 3;
  const Value<float> c = 1 / sqrt(9 * d);
  Var<float> result(0, "log_gamma");
  // There is no limit on the tries: whatever stood in after the last one would be biased.
  loop([&] {
    const Value<float> z = standard_normal(draw_word());
    const Value<float> log_u = log(open_unit(draw_word()));
    const Value<float> root = 1 + c * z;
    const Value<float> v = root * root * root;
    const Value<float> log_v = log(v);
    result = log(d) + log_v;
    break_if(root > 0 && log_u < z * z / 2 + d * (1 - v + log_v));
  });
  // `open_unit` is never 0 and never 1.
  const Value<float> log_boost = log(open_unit(draw_word())) / shape;
  return result + select(shape < 1, log_boost, 0);
}

/// The shapes must be above 0, or the loop would not end.
void beta(Out<float> out, Value<float> a, Value<float> b, Value<u32> seed) {
  const Value<u64> i = global_index();
  if_(i < out.size(), [&] {
    Var<u32> state(pcg_hash(seed ^ pcg_hash(cast<u32>(i))), "state");
    const Value<float> log_x = log_gamma_variate(a, state);
    const Value<float> log_y = log_gamma_variate(b, state);
    const Value<float> ratio = exp(-abs(log_x - log_y));
    out[i] = select(log_x < log_y, ratio, 1) / (1 + ratio);
  });
}

void example(const Device& device) {
  const Kernel kernel({"beta", {"out", "a", "b", "seed"}, 256}, &beta);
  const Buffer<float> out = device.empty<float>(1 << 16);

  device.launch(kernel, out.size(), out, 2.0F, 5.0F, 1U);
  expect(has_moments(out.read(), {2.0 / 7, std::sqrt(10.0 / 8) / 7}), "beta(2, 5) has its moments");

  device.launch(kernel, out.size(), out, 1e-3F, 1e-3F, 2U);
  const std::vector<float> values = out.read();
  expect(std::ranges::all_of(values, [](float x) { return x >= 0 && x <= 1; }),
         "tiny shapes give no NaN");
  expect(has_moments(values, {0.5, 0.5 / std::sqrt(1.002)}), "tiny shapes give a fair coin");
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, example);
}
