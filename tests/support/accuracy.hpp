#pragma once

#include <functional>
#include <vector>

#include "variate/ir/front/front.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate::test {

/// The distance from the exact value, in units of the last place that the result's type has there.
/// It is infinite if an exact zero, infinity or NaN is missed by a bit; NaN has one right form.
double ulp_error(float result, double exact);
double ulp_error(double result, long double exact);

/// The largest error so far, and the bits of its input. NaN counts as infinite.
struct Worst {
  double error = 0;
  u64 input = 0;

  void note(double other_error, u64 other_input);
};

/// Prints a measured error, and checks it against its bound.
void report(std::string_view what, const Worst& worst, double bound);

/// `function` of each input, computed on `device`.
template <class Result, class Input, class Function>
std::vector<Result> map_on(const Device& device, const Function& function,
                           const std::vector<Input>& inputs) {
  const Kernel kernel("map", [&](In<Input> in, Out<Result> out) {
    const auto i = global_index();
    if_(i < out.size(), [&] { out[i] = function(in[i]); });
  });
  const Buffer<Result> results = device.empty<Result>(inputs.size());
  device.launch(kernel, inputs.size(), device.upload(inputs), results);
  return results.read();
}

/// The devices that must give the interpreter's bits: every one that compiles, and the
/// interpreter that flushes subnormals.
std::vector<Device> other_devices();

/// The first place at which the bits differ, or the size if there is none.
template <class Real>
std::size_t first_difference(const std::vector<Real>& a, const std::vector<Real>& b) {
  std::size_t i = 0;
  while (i < a.size() && ir::to_bits(a[i]) == ir::to_bits(b[i])) {
    ++i;
  }
  return i;
}

using WordFunction = std::function<Value<float>(Value<u32>)>;
using Measure = std::function<double(u32 word, float result)>;

/// Computes `function` of every `stride`th 32-bit word on `device`, and measures the error of each
/// result on all the host's cores.
Worst sweep(const Device& device, u32 stride, const WordFunction& function, const Measure& measure);

}  // namespace variate::test
