// A uniform kernel written by hand: its own engine state, lines, an unroll rule, and a dtype that
// is chosen at run time.

#include <algorithm>

#include "example.hpp"
#include "taus_lcg.hpp"

using namespace variate;

namespace {

struct Layout {
  int values_per_thread;
  int line_size;
};

/// Only as many bits as the dtype holds, or rounding would turn the largest values into 1.
AnyValue unit_in(DType dtype, Value<u32> word) {
  const int half_digits = dtype == DType::f16 ? 11 : 8;
  const int digits = is_half(dtype) ? half_digits : 24;
  return cast(dtype, unit(word & (~0U << (32 - digits))));
}

/// Fills whole lines. Turn j of a thread writes the line `base + j * threads`.
Kernel uniform_kernel(DType dtype, Layout layout) {
  const auto body = [&](KeyArg key) {
    const AnyArray out = AnyArray::buffer("out", dtype, Access::write);
    const int turns = layout.values_per_thread / layout.line_size;
    const int threads = workgroup_size();
    const Value<u64> base =
        cast<u64>(workgroup_index()) * (turns * threads) + cast<u64>(local_index());

    Var<taus_lcg::State> state(taus_lcg::start(key, global_index()), "state");
    for_<u64>(0, turns, Unroll{turns <= 8 ? turns : 1}, [&](Value<u64> turn) {
      // A C++ loop runs while the kernel is traced, so this one is always unrolled.
      std::vector<AnyValue> values;
      for (int k = 0; k < layout.line_size; ++k) {
        state = taus_lcg::step(state);
        values.push_back(unit_in(dtype, taus_lcg::word(state)));
      }
      const Value<u64> first = (base + turn * threads) * layout.line_size;
      if_(first + layout.line_size <= out.size(), [&] { out.store(first, make_line(values)); });
    });
  };
  return {{.name = "uniform", .parameters = {"key"}}, body};
}

AnyBuffer uniforms(const Device& device, DType dtype, Layout layout) {
  AnyBuffer out = device.empty(dtype, 1 << 16);
  device.launch(uniform_kernel(dtype, layout), out.size() / layout.values_per_thread, Key{42}, out);
  return out;
}

void example(const Device& device) {
  const std::vector<float> values = Buffer<float>(uniforms(device, DType::f32, {128, 4})).read();
  expect(has_moments(values, {0.5, std::sqrt(1.0 / 12)}), "f32 values are uniform");

  const std::vector<bf16> narrow = Buffer<bf16>(uniforms(device, DType::bf16, {8, 2})).read();
  const bf16 largest = std::ranges::max(narrow, {}, &bf16::bits);
  expect(to_float(largest) == 1 - 0x1p-8F, "bf16 values stop just short of 1");
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, example);
}
