#include "tools/python/binding/dropout.hpp"

#include <fmt/core.h>

#include "variate/distributions/draw/draw.hpp"
#include "variate/distributions/samplers/count/bernoulli.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::python {
namespace {

/// Eight coins share one block of the engine.
constexpr int line_size = 8;
constexpr int workgroup_size = 256;

template <class T>
using RealFor = std::conditional_t<std::same_as<T, double>, double, float>;

template <class T>
void trace_dropout(const KeyArg& key) {
  using Real = RealFor<T>;
  const auto x = In<T>::declare("x");
  const auto y = Out<T>::declare("y");
  const Bernoulli coin{.p = Value<double>::declare("keep")};
  const auto gain = Value<Real>::declare("gain");
  const Value<u64> line = global_index();
  const Value<u64> first = line * line_size;
  const auto whole_line = [&] {
    const Line<Real> scaled = cast<Real>(x.load_line(first, line_size)) * gain;
    y.store_line(first, cast<T>(select(draw_line<bool>(coin, key, line, line_size), scaled, 0)));
  };
  const auto what_is_left = [&] {
    for_<u64>(first, y.size(), [&](Value<u64> i) {
      const Value<Real> scaled = cast<Real>(x[i]) * gain;
      y[i] = cast<T>(select(draw<bool>(coin, key, i), scaled, 0));
    });
  };
  if_(first + line_size <= y.size(), whole_line, what_is_left);
}

/// How a kernel takes each kind of key.
KeyArg declare_key(std::type_identity<Key> /*kind*/) {
  return KeyArg::declare("key");
}

KeyArg declare_key(std::type_identity<DeviceKeys> /*kind*/) {
  const auto words = In<u64>::declare("key");
  return {words[0], words[1]};
}

std::vector<runtime::Argument> arguments_for(Key key) {
  return {runtime::Argument::scalar(key.seed), runtime::Argument::scalar(key.stream)};
}

std::vector<runtime::Argument> arguments_for(const DeviceKeys& key) {
  return {sampling::keys_argument(key)};
}

template <class T, class AnyKey>
void launch(const AnyBuffer& x, const AnyBuffer& y, double keep, const AnyKey& key) {
  // Python has checked the probability, so there is nothing to report.
  static const Kernel kernel(
      {.name = "dropout", .workgroup_size = workgroup_size, .allows_markers = true},
      [] { trace_dropout<T>(declare_key(std::type_identity<AnyKey>())); });
  const auto gain = static_cast<RealFor<T>>(keep > 0 ? 1 / keep : 0);
  std::vector<runtime::Argument> arguments = arguments_for(key);
  arguments.insert(arguments.end(), {x.argument(), y.argument(), runtime::Argument::scalar(keep),
                                     runtime::Argument::scalar(gain)});
  y.device().launch_with(kernel, (y.size() + line_size - 1) / line_size, arguments);
}

template <class AnyKey>
void launch_any(const AnyTensor& x, const AnyTensor& y, double keep, const AnyKey& key) {
  const u64 count = element_count(y.shape());
  if (x.buffer().size() != count || y.buffer().size() != count) {
    throw InputError("dropout takes contiguous tensors of one size");
  }
  switch (y.dtype()) {
    case DType::f16: return launch<f16>(x.buffer(), y.buffer(), keep, key);
    case DType::bf16: return launch<bf16>(x.buffer(), y.buffer(), keep, key);
    case DType::f32: return launch<float>(x.buffer(), y.buffer(), keep, key);
    case DType::f64: return launch<double>(x.buffer(), y.buffer(), keep, key);
    default: throw InputError(fmt::format("dropout takes floats, not {}", name_of(y.dtype())));
  }
}

}  // namespace

void dropout(const AnyTensor& x, const AnyTensor& y, double keep, Key key) {
  launch_any(x, y, keep, key);
}

void dropout(const AnyTensor& x, const AnyTensor& y, double keep, const DeviceKeys& key) {
  if (!key.shape().empty()) {
    throw InputError(fmt::format("dropout takes one key, not {}", shape_text(key.shape())));
  }
  if (key.words().device() != y.buffer().device()) {
    throw InputError(fmt::format("the key is on {}, but the input on {}; put both on one device",
                                 key.words().device().info().name,
                                 y.buffer().device().info().name));
  }
  launch_any(x, y, keep, key);
}

}  // namespace variate::python
