// Two small kernels that check the ends of the unit intervals, on the device itself.

#include "example.hpp"

using namespace variate;

namespace {

/// A kernel is specialised on whatever its body captures: here, a C++ function.
std::vector<float> ends_of(const Device& device, Value<float> (*interval)(const Operand<u32>&)) {
  const Kernel kernel("ends", [&](In<u32> words, Out<float> out) {
    const Value<u64> i = global_index();
    if_(i < out.size(), [&] { out[i] = interval(words[i]); });
  });
  const Buffer<float> out = device.empty<float>(2);
  device.launch(kernel, out.size(), device.upload<u32>({0, 0xffffffff}), out);
  return out.read();
}

void example(const Device& device) {
  const std::vector<float> half_open = ends_of(device, unit);
  expect(half_open[0] == 0, "[0, 1) maps the least word to 0");
  expect(half_open[1] >= 0.9999999F && half_open[1] < 1, "[0, 1) stays below 1");

  const std::vector<float> open = ends_of(device, open_unit);
  expect(open[0] > 0, "(0, 1) stays above 0");
  expect(open[1] >= 0.9999999F && open[1] < 1, "(0, 1) stays below 1");
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, example);
}
