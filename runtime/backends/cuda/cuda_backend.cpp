#include "variate/runtime/backends/cuda/cuda_backend.hpp"

#include "variate/runtime/backends/cuda/cuda_contexts.hpp"
#include "variate/runtime/backends/cuda/devices.hpp"
#include "variate/runtime/backends/stream_gpu/gpu.hpp"
#include "variate/runtime/compile/cuda/cuda_targets.hpp"

namespace variate::runtime {
namespace {

using cuda::driver;
using stream_gpu::Result;

/// All but how its context is entered.
class CudaGpu : public stream_gpu::Gpu {
 public:
  const stream_gpu::Api& api() const override { return driver(); }

  std::optional<stream_gpu::Allocation> allocation_at(stream_gpu::Address address) const override {
    stream_gpu::Allocation whole;
    const auto ask = [&](void* answer, int attribute) {
      return driver().pointer_get_attribute(answer, attribute, address) == Result::success;
    };
    const bool is_known = ask(&whole.start, cuda::range_start_attribute) &&
                          ask(&whole.bytes, cuda::range_size_attribute);
    return is_known ? std::optional(whole) : std::nullopt;
  }

  codegen::KernelSource print(const ir::Program& program) const override {
    return cuda_source(program);
  }

  Binary compile(const ir::Program& program, const std::string& source,
                 const std::string& architecture) const override {
    return nvrtc::compile_to_cubin(nvrtc_job(program, source, architecture));
  }

  u64 max_workgroups(int /*workgroup_size*/) const override { return 0x7fffffff; }
};

/// Works in the device's primary context, which is the one that the CUDA runtime and PyTorch use
/// too. It is never released: at exit the driver may be gone, and it frees it.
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

/// The host may destroy its context at any time, so we never make it current. What is dropped while
/// it is not is freed with it.
class InHostsContext final : public CudaGpu {
 public:
  Result enter(int& /*previous*/) const noexcept override {
    return cuda::current_context_id() == id_ ? Result::success : Result::invalid_context;
  }

  void leave(int /*previous*/) const noexcept override {}

 private:
  u64 id_ = cuda::current_context_id();
};

std::unique_ptr<stream_gpu::Gpu> open_gpu(int index) {
  return std::make_unique<InPrimaryContext>(index);
}

constexpr stream_gpu::Vendor nvidia{"cuda", cuda::device_count, cuda::describe_device, open_gpu};

}  // namespace

std::vector<DeviceInfo> list_cuda() {
  return stream_gpu::list_devices(nvidia);
}

std::shared_ptr<Backend> open_cuda(int index, const DeviceOptions& /*options*/) {
  return stream_gpu::open_device(nvidia, index);
}

std::shared_ptr<Backend> open_cuda_as_guest(int index) {
  stream_gpu::Vendor vendor = nvidia;
  vendor.open = [](int /*index*/) -> std::unique_ptr<stream_gpu::Gpu> {
    return std::make_unique<InHostsContext>();
  };
  return stream_gpu::open_device(vendor, index);
}

}  // namespace variate::runtime
