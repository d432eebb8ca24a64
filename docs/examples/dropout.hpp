#pragma once

// Fused dropout. No mask is stored: the backward pass is the same kernel with the same key.

#include <variate/variate.hpp>

/// Eight coins share one block of the engine, so a line costs little more than one coin.
inline constexpr variate::Tuning dropout_tuning{.line_size = 8, .workgroup_size = 256};

/// Launch an invocation for each line.
template <class T>
variate::Kernel dropout_kernel(const variate::Tuning& tuning) {
  using namespace variate;
  const int line_size = tuning.line_size;
  const auto body = [=](In<T> x, Out<T> y, Value<float> keep, KeyArg key) {
    const Bernoulli coin{.p = keep};
    const Value<float> gain = 1 / keep;
    const Value<u64> line = global_index();
    const Value<u64> first = line * line_size;
    const auto whole_line = [&] {
      const Line<float> scaled = cast<float>(x.load_line(first, line_size)) * gain;
      y.store_line(first, cast<T>(select(draw_line<bool>(coin, key, line, line_size), scaled, 0)));
    };
    const auto what_is_left = [&] {
      for_<u64>(first, y.size(), [&](Value<u64> i) {
        y[i] = cast<T>(select(draw<bool>(coin, key, i), cast<float>(x[i]) * gain, 0));
      });
    };
    if_(first + line_size <= y.size(), whole_line, what_is_left);
  };
  return Kernel({"dropout", {"x", "y", "keep", "key"}, tuning.workgroup_size}, body);
}
