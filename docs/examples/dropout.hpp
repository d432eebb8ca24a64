#pragma once

// Fused dropout. No mask is stored: the backward pass is the same kernel with the same key.
// variate.torch.dropout is built from this file too.

#include <variate/variate.hpp>

/// Eight coins share one block of the engine, so a line costs little more than one coin.
inline constexpr variate::Tuning dropout_tuning{
    .line_size = 8, .values_per_thread = 128, .workgroup_size = 128};

/// The kernel's body: y is x * gain where the coin is true, and 0 elsewhere.
template <class T, class Real>
void apply_dropout(const variate::In<T>& x, const variate::Out<T>& y,
                   const variate::Bernoulli& coin, variate::Value<Real> gain,
                   const variate::KeyArg& key, const variate::Tuning& tuning) {
  using namespace variate;
  const int line_size = tuning.line_size;
  const int turns = tuning.values_per_thread / line_size;
  const Value<u64> lines = y.size() / line_size;
  const Value<u64> own_line =
      cast<u64>(workgroup_index()) * (workgroup_size() * turns) + cast<u64>(local_index());
  for_<u64>(0, turns, [&](Value<u64> turn) {
    const Value<u64> line = own_line + turn * workgroup_size();
    break_if(line >= lines);
    const Line<Real> scaled = cast<Real>(x.load_line(line * line_size, line_size)) * gain;
    const Line<bool> kept = draw_line<bool>(coin, key, line, line_size);
    y.store_line(line * line_size, cast<T>(select(kept, scaled, 0)));
  });
  if_(global_index() == 0, [&] {
    for_<u64>(lines * line_size, y.size(), [&](Value<u64> i) {
      y[i] = cast<T>(select(draw<bool>(coin, key, i), cast<Real>(x[i]) * gain, 0));
    });
  });
}

/// Launch an invocation for each `values_per_thread` elements.
template <class T>
variate::Kernel dropout_kernel(const variate::Tuning& tuning) {
  using namespace variate;
  const auto body = [=](In<T> x, Out<T> y, Value<float> keep, KeyArg key) {
    apply_dropout(x, y, Bernoulli{.p = keep}, 1 / keep, key, tuning);
  };
  return Kernel({"dropout", {"x", "y", "keep", "key"}, tuning.workgroup_size}, body);
}
