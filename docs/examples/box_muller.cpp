// A normal kernel written by hand: Box and Muller's transform, keeping the sine and the cosine.

#include <numbers>

#include "example.hpp"
#include "taus_lcg.hpp"

using namespace variate;

namespace {

Line<float> normal_pair(Value<u32> radius_word, Value<u32> angle_word) {
  // With `unit` here, one word in 2^24 would take the logarithm of 0.
  const Value<float> radius = sqrt(-2 * log(open_unit(radius_word)));
  const auto [sine, cosine] = sin_cos(2 * std::numbers::pi * unit(angle_word));
  return radius * Line<float>{cosine, sine};
}

/// Fills an even number of values.
Kernel normal_kernel(int values_per_thread) {
  const auto body = [&](Out<float> out, Value<float> mean, Value<float> deviation, KeyArg key) {
    const LineView pairs(out, 2);
    const int turns = values_per_thread / 2;
    const int threads = workgroup_size();
    const Value<u64> base =
        cast<u64>(workgroup_index()) * (turns * threads) + cast<u64>(local_index());

    Var<taus_lcg::State> state(taus_lcg::start(key, global_index()), "state");
    for_<u64>(0, turns, Unroll{values_per_thread <= 16 ? turns : 1}, [&](Value<u64> turn) {
      const taus_lcg::State first = taus_lcg::step(state);
      const taus_lcg::State second = taus_lcg::step(first);
      state = second;
      const Line<float> z =
          call({"normal_pair"}, normal_pair, taus_lcg::word(first), taus_lcg::word(second));
      const Value<u64> pair = base + turn * threads;
      if_(pair < pairs.size(), [&] { pairs.store(pair, fma(z, deviation, mean)); });
    });
  };
  return {{"normal", {"out", "mean", "deviation", "key"}}, body};
}

void example(const Device& device) {
  const Buffer<float> out = device.empty<float>(1 << 16);
  for (const int values_per_thread : {4, 128}) {
    device.launch(normal_kernel(values_per_thread), out.size() / values_per_thread, out, 3.0F, 2.0F,
                  Key{7});
    expect(has_moments(out.read(), {3, 2}),
           "the values are normal at " + std::to_string(values_per_thread) + " a thread");
  }

  const Kernel extreme("extreme", [](Out<float> pair) {
    if_(global_index() == 0, [&] { pair.store_line(0, normal_pair(0, 0)); });
  });
  device.launch(extreme, 1, out);
  expect(std::abs(out.read()[0] - 6.7637F) < 1e-3F, "a word of zeros gives a finite value");
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, example);
}
