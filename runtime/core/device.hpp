#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "variate/runtime/core/buffer.hpp"
#include "variate/runtime/core/kernel.hpp"

namespace variate {

enum class DeviceKind : u8 { gpu, cpu, interpreter };

struct DeviceInfo {
  /// What `Device::open` takes, as in "cuda:0".
  std::string name;
  DeviceKind kind = DeviceKind::cpu;
  /// The hardware, for people.
  std::string description;
  /// What kernels are compiled for, as in "sm_90".
  std::string architecture;
  /// Why it cannot be used, and the cure. Empty if it can.
  std::string problem;
  /// A GPU's driver that runs on the CPU. It is for testing, and is never the default.
  bool is_software = false;
  bool has_f64 = true;
  /// Its arithmetic may take subnormal operands and results as zero. Known once it is open.
  bool flushes_subnormals = false;
};

struct DeviceOptions {
  /// For the CPU. 0 means VARIATE_THREADS, or else every core.
  int threads = 0;
  /// For the CPU: an older instruction set than the host's, as in "x86-64-v2".
  std::string architecture = {};

  auto operator<=>(const DeviceOptions&) const = default;
};

namespace runtime {

/// Internal: the back end behind a device.
const Backend& backend_of(const Device& device);

template <Scalar T>
Argument to_argument(T scalar) {
  return Argument::scalar(scalar);
}

inline Argument to_argument(const AnyBuffer& buffer) {
  return buffer.argument();
}

/// The scalars and buffers that one C++ argument stands for. A type that stands for several, as Key
/// does, has an overload beside it that returns a tuple or an array.
template <class T>
  requires Scalar<T> || std::derived_from<T, AnyBuffer>
std::tuple<const T&> kernel_arguments(const T& argument) {
  return {argument};
}

}  // namespace runtime

/// A handle to a device. Its work happens in the order of the calls, perhaps after they return.
class Device {
 public:
  /// "cpu", "cuda", "cuda:1" or "reference". Opening a device again with the same options gives the
  /// same device. Throws if it cannot be used, and says why.
  static Device open(std::string_view name, const DeviceOptions& options = {});
  /// The first usable GPU that is not software, or else the CPU.
  static Device best(const DeviceOptions& options = {});
  /// Every device, and every back end that has none, with the reason.
  static std::vector<DeviceInfo> list();

  explicit Device(std::shared_ptr<runtime::Backend> backend) : backend_(std::move(backend)) {}

  const DeviceInfo& info() const;

  AnyBuffer empty(DType dtype, u64 size) const { return {backend_, dtype, size}; }

  template <Scalar T>
  Buffer<T> empty(u64 size) const {
    return Buffer<T>(empty(dtype_of<T>(), size));
  }

  /// A buffer over memory that stays yours, and must outlive it and its launches: a host pointer on
  /// the CPU and on Vulkan, a device pointer on CUDA and HIP. WebGPU refuses, since a buffer
  /// there serves only the WGPUDevice that made it.
  AnyBuffer borrow(void* handle, DType dtype, u64 size) const;

  template <Scalar T>
  Buffer<T> borrow(std::span<T> elements) const {
    return Buffer<T>(borrow(elements.data(), dtype_of<T>(), elements.size()));
  }

  template <Scalar T>
  Buffer<T> upload(const std::vector<T>& values) const {
    Buffer<T> buffer = empty<T>(values.size());
    if constexpr (std::same_as<T, bool>) {
      const std::vector<u8> bytes(values.begin(), values.end());
      buffer.write_bytes(std::as_bytes(std::span(bytes)));
    } else {
      buffer.write(values);
    }
    return buffer;
  }

  /// Runs at least `invocations` along each axis: whole workgroups, so the kernel must guard its
  /// indices. Scalars must have exactly the parameters' types.
  template <class... Arguments>
  void launch(const Kernel& kernel, Extent invocations, const Arguments&... arguments) const {
    using runtime::kernel_arguments;
    const auto flatten = [](const auto&... each) {
      return std::array<runtime::Argument, sizeof...(each)>{runtime::to_argument(each)...};
    };
    const auto all = std::apply(flatten, std::tuple_cat(kernel_arguments(arguments)...));
    launch_with(kernel, invocations, all);
  }

  /// For arguments whose number and types are chosen at run time.
  void launch_with(const Kernel& kernel, Extent invocations,
                   std::span<const runtime::Argument> arguments) const {
    kernel.launch(backend_, invocations, arguments);
  }

  /// Compiles and loads a kernel ahead of its first launch.
  void prepare(const Kernel& kernel) const { kernel.prepare(backend_); }
  /// Waits for all work so far. If a kernel has found a bad parameter, this throws an InputError,
  /// as does a launch or a buffer's `read`, whichever comes first.
  void synchronize() const;
  /// The seconds that this device spends on the launches that `work` makes.
  double time(const std::function<void()>& work) const;

  bool operator==(const Device&) const = default;

 private:
  friend const runtime::Backend& runtime::backend_of(const Device& device);

  std::shared_ptr<runtime::Backend> backend_;
};

}  // namespace variate
