#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "variate/runtime/core/buffer.hpp"
#include "variate/runtime/core/kernel.hpp"

namespace variate {

/// What runs a device's kernels. The interpreter is the device "reference".
enum class DeviceKind : u8 { gpu, cpu, interpreter };

/// What is known of a device, whether or not it can be used.
struct DeviceInfo {
  /// What `Device::open` takes, as in "cuda:0".
  std::string name;
  DeviceKind kind = DeviceKind::cpu;
  /// A description of the hardware, for people to read.
  std::string description;
  /// What kernels are compiled for, as in "sm_90".
  std::string architecture;
  /// Why the device cannot be used, and what to do about it. It is empty if the device can be used.
  std::string problem;
  /// Whether it is a GPU driver that runs on the CPU. Such a device is never the default.
  bool is_software = false;
  /// Whether its kernels can use `double`.
  bool has_f64 = true;
  /// Whether its arithmetic may treat subnormal numbers as zero. This is known once the device is
  /// open.
  bool flushes_subnormals = false;
};

/// Options for `Device::open`. Only the CPU has any.
struct DeviceOptions {
  /// The number of threads. 0 means VARIATE_THREADS if that is set, and otherwise every core.
  int threads = 0;
  /// An older instruction set than the host's, as in "x86-64-v2".
  std::string architecture = {};

  auto operator<=>(const DeviceOptions&) const = default;
};

namespace runtime {

/// Internal: the back end behind a device.
const Backend& backend_of(const Device& device);

/// Internal: converts one scalar or buffer of a launch.
template <Scalar T>
Argument to_argument(T scalar) {
  return Argument::scalar(scalar);
}

inline Argument to_argument(const AnyBuffer& buffer) {
  return buffer.argument();
}

/// Internal: the scalars and buffers that one C++ argument stands for. A type that stands for
/// several, such as Key, has its own overload, which returns a tuple or an array.
template <class T>
  requires Scalar<T> || std::derived_from<T, AnyBuffer>
std::tuple<const T&> kernel_arguments(const T& argument) {
  return {argument};
}

}  // namespace runtime

/// A handle to a device, which is cheap to copy. Its work happens in the order of the calls, but a
/// call may return before its work is done.
class Device {
 public:
  /// Opens a device by its name, such as "cpu", "cuda", "cuda:1" or "reference". The same name and
  /// options give the same device again. Throws an Error that says why if it cannot be used.
  static Device open(std::string_view name, const DeviceOptions& options = {});
  /// Opens the first usable hardware GPU, or else the CPU.
  static Device best(const DeviceOptions& options = {});
  /// Lists every device. A back end that has none is listed once, with the reason as its `problem`.
  static std::vector<DeviceInfo> list();

  /// Internal: wraps a back end.
  explicit Device(std::shared_ptr<runtime::Backend> backend) : backend_(std::move(backend)) {}

  /// The device's name and properties.
  const DeviceInfo& info() const;

  /// Allocates a buffer of `size` elements, whose values are unspecified.
  AnyBuffer empty(DType dtype, u64 size) const { return {backend_, dtype, size}; }

  /// The same, for a type that is known at compile time.
  template <Scalar T>
  Buffer<T> empty(u64 size) const {
    return Buffer<T>(empty(dtype_of<T>(), size));
  }

  /// Wraps your own memory, which must outlive the buffer and its launches. `handle` is a host
  /// pointer on the CPU and on Vulkan, and a device pointer on CUDA and HIP. WebGPU cannot borrow,
  /// since its buffers serve only the WGPUDevice that made them.
  AnyBuffer borrow(void* handle, DType dtype, u64 size) const;

  /// The same, for a span of elements.
  template <Scalar T>
  Buffer<T> borrow(std::span<T> elements) const {
    return Buffer<T>(borrow(elements.data(), dtype_of<T>(), elements.size()));
  }

  /// Allocates a buffer, and copies `values` into it.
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

  /// Runs at least `invocations` along each axis. The count is rounded up to full workgroups, so
  /// the kernel must guard its indices. Scalars must have exactly the parameters' types.
  template <class... Arguments>
  void launch(const Kernel& kernel, Extent invocations, const Arguments&... arguments) const {
    using runtime::kernel_arguments;
    const auto flatten = [](const auto&... each) {
      return std::array<runtime::Argument, sizeof...(each)>{runtime::to_argument(each)...};
    };
    const auto all = std::apply(flatten, std::tuple_cat(kernel_arguments(arguments)...));
    launch_with(kernel, invocations, all);
  }

  /// Like `launch`, for arguments whose number and types are chosen at run time.
  void launch_with(const Kernel& kernel, Extent invocations,
                   std::span<const runtime::Argument> arguments) const {
    kernel.launch(backend_, invocations, arguments);
  }

  /// Compiles and loads a kernel ahead of its first launch, both for aligned, contiguous arguments
  /// and for any others. No launch on this device then compiles it again.
  void prepare(const Kernel& kernel) const { kernel.prepare(backend_); }
  /// Waits for all work so far. If a kernel has found a bad parameter, this throws an InputError,
  /// as does a launch or a buffer's `read`, whichever comes first.
  void synchronize() const;
  /// Calls `work`, and returns the seconds that this device spends on its launches.
  double time(const std::function<void()>& work) const;

  /// Frees the scratch memory that `reduce`, `scan`, `select` and `sort` keep for their next call.
  /// An allocation that finds no room does so too.
  void release_scratch() const;

  /// Whether both are handles to the same device.
  bool operator==(const Device&) const = default;

 private:
  friend const runtime::Backend& runtime::backend_of(const Device& device);

  std::shared_ptr<runtime::Backend> backend_;
};

}  // namespace variate
