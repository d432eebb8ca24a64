// Tunes and runs the kernel of dropout.hpp.

#include "dropout.hpp"

#include <numbers>

#include "example.hpp"

using namespace variate;

namespace {

void example(const Device& device) {
  constexpr u64 size = 10'007;
  const Key key{.seed = 7};
  const Buffer<float> x = device.empty<float>(size);
  const Buffer<float> y = device.empty<float>(size);
  x.fill(3);
  const auto launch = [&](const Kernel& kernel, const Tuning& tuning) {
    device.launch(kernel, (size - 1) / tuning.values_per_thread + 1, x, y, 0.75F, key);
  };

  // Tuning is done once for a kind of device. Any later process needs only `tuning(device)`.
  const Tunable tunable(dropout_tuning, dropout_kernel<float>);
  tunable.tune(device, launch, 0.2);
  const Tuning tuning = tunable.tuning(device);
  launch(dropout_kernel<float>(tuning), tuning);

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
