#include "variate/runtime/backends/cuda/cuda_backend.hpp"

#include <map>
#include <mutex>

#include <fmt/core.h>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/backends/cuda/driver.hpp"
#include "variate/runtime/backends/stream_gpu/gpu_backend.hpp"
#include "variate/runtime/compile/cuda/cuda_toolchain.hpp"
#include "variate/runtime/support/exit.hpp"

namespace variate::runtime {
namespace {

using cuda::driver;
using stream_gpu::Result;

/// Subclasses say how the GPU's context is made current.
class CudaGpu : public stream_gpu::Gpu {
 public:
  const stream_gpu::Api& api() const override { return driver(); }
  const GpuToolchain& toolchain() const override { return cuda::toolchain(); }
  int multiprocessor_count_attribute() const override {
    return cuda::multiprocessor_count_attribute;
  }

  std::optional<stream_gpu::Allocation> allocation_at(stream_gpu::Address address) const override {
    stream_gpu::Allocation whole;
    const auto ask = [&](void* answer, int attribute) {
      return driver().pointer_get_attribute(answer, attribute, address) == Result::success;
    };
    const bool is_known = ask(&whole.start, cuda::range_start_attribute) &&
                          ask(&whole.bytes, cuda::range_size_attribute);
    return is_known ? std::optional(whole) : std::nullopt;
  }

  u64 max_workgroups(int /*workgroup_size*/) const override { return 0x7fffffff; }
};

/// Works in the device's primary context, which the CUDA runtime and PyTorch use too. We never
/// release it: at exit the driver may be gone, and it frees the context itself.
class InPrimaryContext final : public CudaGpu {
 public:
  explicit InPrimaryContext(int index) {
    const int device = stream_gpu::device_at(driver(), index);
    driver().check(driver().primary_context_retain(&context_, device), "open the device");
  }

  Result enter(int& was_current) const noexcept override {
    cuda::ContextHandle current = nullptr;
    driver().context_get_current(&current);
    was_current = current == context_ ? 1 : 0;
    return was_current != 0 ? Result::success : driver().context_push(context_);
  }

  void leave(int was_current) const noexcept override {
    if (cuda::ContextHandle popped = nullptr; was_current == 0) {
      driver().context_pop(&popped);
    }
  }

 private:
  cuda::ContextHandle context_ = nullptr;
};

/// Works in a context of the host program's. The host may destroy that at any time, so we never
/// make it current. Resources that are dropped while it is not current are freed along with it.
class InHostsContext final : public CudaGpu {
 public:
  Result enter(int& /*previous*/) const noexcept override {
    return current_cuda_context() == id_ ? Result::success : Result::invalid_context;
  }

  void leave(int /*previous*/) const noexcept override {}

 private:
  u64 id_ = current_cuda_context();
};

int device_count() {
  int count = 0;
  driver().check(driver().device_get_count(&count), "count its devices");
  if (count == 0) {
    throw Error("the CUDA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  }
  return count;
}

/// This opens no context.
void describe_device(int index, DeviceInfo& info) {
  const auto attribute = [&](int which) {
    return stream_gpu::device_attribute(driver(), index, which);
  };
  info.description =
      stream_gpu::description_of(driver(), index, cuda::multiprocessor_count_attribute);
  const int capability = 10 * attribute(cuda::capability_major_attribute) +
                         attribute(cuda::capability_minor_attribute);
  int version = 0;
  driver().check(driver().get_version(&version), "tell its version");
  info.architecture = cuda::architecture_for(capability, version / 1000);
}

constexpr stream_gpu::Vendor nvidia{"cuda", device_count, describe_device};

/// This avoids creating a primary context, which takes hundreds of megabytes.
bool is_primary(cuda::ContextHandle context, int device) {
  const cuda::Driver& api = driver();
  unsigned flags = 0;
  int is_active = 0;
  api.check(api.primary_context_state(device, &flags, &is_active), "describe the device");
  if (is_active == 0) {
    return false;
  }
  cuda::ContextHandle primary = nullptr;
  api.check(api.primary_context_retain(&primary, device), "open the device");
  api.primary_context_release(device);
  return context == primary;
}

bool has_own_context(int ordinal) {
  const cuda::Driver& api = driver();
  cuda::ContextHandle context = nullptr;
  api.check(api.context_get_current(&context), "find the current context");
  if (context == nullptr || ordinal < 0 || ordinal >= device_count()) {
    return false;
  }
  int device = 0;
  api.check(api.context_get_device(&device), "find the current context's device");
  return device == stream_gpu::device_at(api, ordinal) && !is_primary(context, device);
}

}  // namespace

std::vector<DeviceInfo> list_cuda() {
  return nvidia.list();
}

std::shared_ptr<Backend> open_cuda(int index, const DeviceOptions& /*options*/) {
  const DeviceInfo info = nvidia.usable_device(index);  // Before a context is made for it.
  return std::make_shared<stream_gpu::GpuBackend>(info, index,
                                                  std::make_unique<InPrimaryContext>(index));
}

u64 current_cuda_context() {
  cuda::ContextHandle context = nullptr;
  unsigned long long id = 0;
  driver().context_get_current(&context);
  return context != nullptr && driver().context_get_id(context, &id) == Result::success ? id + 1
                                                                                        : 0;
}

Device open_cuda_in_current_context(int ordinal) {
  if (!has_own_context(ordinal)) {
    return Device::open(fmt::format("cuda:{}", ordinal));
  }
  static auto& opened = *new std::map<u64, std::shared_ptr<Backend>>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Backend>& backend = opened[current_cuda_context()];
  if (!backend) {
    const ir::DefaultFloatMode float_mode;
    backend = std::make_shared<stream_gpu::GpuBackend>(nvidia.usable_device(ordinal), ordinal,
                                                       std::make_unique<InHostsContext>());
    watch_for_exit();
  }
  return Device(backend);
}

}  // namespace variate::runtime
