#include "variate/runtime/backends/hip/hip_backend.hpp"

#include "variate/runtime/backends/hip/driver.hpp"
#include "variate/runtime/backends/stream_gpu/gpu_backend.hpp"
#include "variate/runtime/compile/hip/hip_toolchain.hpp"

namespace variate::runtime {
namespace {

using hip::driver;
using stream_gpu::Result;

class HipGpu final : public stream_gpu::Gpu {
 public:
  explicit HipGpu(int ordinal) : ordinal_(ordinal) {}

  const stream_gpu::Api& api() const override { return driver(); }
  const GpuToolchain& toolchain() const override { return hip::toolchain(); }
  int multiprocessor_count_attribute() const override {
    return hip::multiprocessor_count_attribute;
  }

  // HIP's contexts are deprecated, so the thread's device is set and set back.
  Result enter(int& previous) const noexcept override {
    const Result result = driver().get_device(&previous);
    return result == Result::success && previous != ordinal_ ? driver().set_device(ordinal_)
                                                             : result;
  }

  void leave(int previous) const noexcept override {
    if (previous != ordinal_) {
      driver().set_device(previous);
    }
  }

  /// This cannot use the pointer's attributes as CUDA does, since HIP truncates that size to 32
  /// bits.
  std::optional<stream_gpu::Allocation> allocation_at(stream_gpu::Address address) const override {
    stream_gpu::Allocation whole;
    const Result result = driver().get_address_range(&whole.start, &whole.bytes, address);
    return result == Result::success ? std::optional(whole) : std::nullopt;
  }

  u64 max_workgroups(int workgroup_size) const override { return 0xffffffff / workgroup_size; }

 private:
  int ordinal_;
};

int device_count() {
  driver().home.check(driver().name);
  int count = 0;
  driver().check(driver().device_get_count(&count), "count its devices");
  return count;
}

void describe_device(int index, DeviceInfo& info) {
  info.description =
      stream_gpu::description_of(driver(), index, hip::multiprocessor_count_attribute);
  hip::DeviceProperties properties{};
  driver().check(driver().get_device_properties(&properties, index), "describe the device");
  properties.architecture.back() = '\0';
  const std::string device = properties.architecture.data();
  info.architecture =
      device.substr(0, device.find(':'));  // This is listed if the next line throws.
  info.architecture = hip::architecture_for(device);
}

constexpr stream_gpu::Vendor amd{"hip", device_count, describe_device};

}  // namespace

std::vector<DeviceInfo> list_hip() {
  return amd.list();
}

std::shared_ptr<Backend> open_hip(int index, const DeviceOptions& /*options*/) {
  return std::make_shared<stream_gpu::GpuBackend>(amd.usable_device(index), index,
                                                  std::make_unique<HipGpu>(index));
}

}  // namespace variate::runtime
