#include "tools/python/binding/dropout.hpp"

#include <fmt/core.h>

#include "docs/examples/dropout.hpp"

namespace variate::python {
namespace {

/// With `dropout_tuning`, a tensor below this size has too few workgroups to occupy a GPU.
constexpr u64 large_size = u64{1} << 25;
constexpr Tuning small_tuning{.line_size = 8, .values_per_thread = 8, .workgroup_size = 256};

template <class T>
using RealFor = std::conditional_t<std::same_as<T, double>, double, float>;

KeyArg declare_key(bool is_on_device) {
  if (!is_on_device) {
    return KeyArg::declare("key");
  }
  const auto words = In<u64>::declare("key");
  return {words[0], words[1]};
}

std::vector<runtime::Argument> key_arguments(const AnyKey& key) {
  if (const Key* host = std::get_if<Key>(&key)) {
    return {runtime::Argument::scalar(host->seed), runtime::Argument::scalar(host->stream)};
  }
  return {sampling::keys_argument(std::get<DeviceKeys>(key))};
}

/// Each instantiation traces its kernel once, on first use.
template <class T, bool has_device_key, const Tuning& tuning>
const Kernel& kernel_for() {
  // Python has checked the probability, so there is nothing to report.
  static const Kernel kernel(
      {.name = "dropout", .workgroup_size = tuning.workgroup_size, .allows_markers = true}, [] {
        const KeyArg key = declare_key(has_device_key);
        const auto x = In<T>::declare("x");
        const auto y = Out<T>::declare("y");
        const Bernoulli coin{.p = Value<double>::declare("keep")};
        apply_dropout(x, y, coin, Value<RealFor<T>>::declare("gain"), key, tuning);
      });
  return kernel;
}

template <class T, const Tuning& tuning>
Tuning launch_tuned(const AnyBuffer& x, const AnyBuffer& y, double keep, const AnyKey& key) {
  const Kernel& kernel = std::holds_alternative<Key>(key) ? kernel_for<T, false, tuning>()
                                                          : kernel_for<T, true, tuning>();
  const auto gain = static_cast<RealFor<T>>(keep > 0 ? 1 / keep : 0);
  std::vector<runtime::Argument> arguments = key_arguments(key);
  arguments.insert(arguments.end(), {x.argument(), y.argument(), runtime::Argument::scalar(keep),
                                     runtime::Argument::scalar(gain)});
  const u64 invocations = (y.size() + tuning.values_per_thread - 1) / tuning.values_per_thread;
  y.device().launch_with(kernel, invocations, arguments);
  return tuning;
}

template <class T>
Tuning launch(const AnyBuffer& x, const AnyBuffer& y, double keep, const AnyKey& key) {
  return y.size() < large_size ? launch_tuned<T, small_tuning>(x, y, keep, key)
                               : launch_tuned<T, dropout_tuning>(x, y, keep, key);
}

void check_key(const DeviceKeys& key, const Device& device) {
  if (!key.shape().empty()) {
    throw InputError(fmt::format("dropout takes one key, not {}", shape_text(key.shape())));
  }
  if (key.words().device() != device) {
    throw InputError(fmt::format("the key is on {}, but the input on {}; put both on one device",
                                 key.words().device().info().name, device.info().name));
  }
}

}  // namespace

Tuning dropout(const AnyTensor& x, const AnyTensor& y, double keep, const AnyKey& key) {
  if (const auto* keys = std::get_if<DeviceKeys>(&key)) {
    check_key(*keys, y.buffer().device());
  }
  const u64 count = element_count(y.shape());
  if (x.buffer().size() != count || y.buffer().size() != count) {
    throw InputError("dropout takes contiguous tensors of one size");
  }
  for (const auto& [dtype, launch_as] :
       {std::pair(DType::f16, &launch<f16>), std::pair(DType::bf16, &launch<bf16>),
        std::pair(DType::f32, &launch<float>), std::pair(DType::f64, &launch<double>)}) {
    if (dtype == y.dtype()) {
      return launch_as(x.buffer(), y.buffer(), keep, key);
    }
  }
  throw InputError(
      fmt::format("dropout takes floats of 16 bits or more, not {}", dtype_text(y.dtype())));
}

}  // namespace variate::python
