// Fused dropout. No mask is stored: the backward pass is the same kernel with the same key.

#include <numbers>

#include "example.hpp"

using namespace variate;

namespace {

/// Eight coins share one block of the engine, so a line costs little more than one coin.
constexpr int line_size = 8;

void dropout(In<float> x, Out<float> y, Value<float> keep, KeyArg key) {
  const Bernoulli coin{.p = keep};
  const Value<u64> line = global_index();
  const Value<u64> first = line * line_size;
  const auto whole_line = [&] {
    const Line<bool> kept = draw_line<bool>(coin, key, line, line_size);
    y.store_line(first, select(kept, x.load_line(first, line_size) * (1 / keep), 0));
  };
  const auto what_is_left = [&] {
    for_<u64>(first, y.size(),
              [&](Value<u64> i) { y[i] = select(draw<bool>(coin, key, i), x[i] * (1 / keep), 0); });
  };
  if_(first + line_size <= y.size(), whole_line, what_is_left);
}

void example(const Device& device) {
  const Kernel kernel({"dropout", {"x", "y", "keep", "key"}}, &dropout);
  constexpr u64 size = 10'007;
  const Key key{.seed = 7};
  const Buffer<float> x = device.empty<float>(size);
  const Buffer<float> y = device.empty<float>(size);
  x.fill(3);
  device.launch(kernel, (size + line_size - 1) / line_size, x, y, 0.75F, key);

  const Buffer<bool> mask = device.empty<bool>(size);
  fill(mask, Bernoulli{.p = 0.75}, key);
  std::vector<float> expected;
  for (const bool kept : mask.read()) {
    expected.push_back(kept ? 4 : 0);
  }
  expect(y.read() == expected, "the kernel's coins are those of a fill with the same key");
  expect(has_moments(expected, {3, std::numbers::sqrt3}), "dropout keeps the mean");
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, example);
}
