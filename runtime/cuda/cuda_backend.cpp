#include "variate/runtime/cuda/cuda_backend.hpp"

#include "variate/runtime/bundle/in_use.hpp"
#include "variate/runtime/cuda/cuda_targets.hpp"
#include "variate/runtime/cuda/devices.hpp"
#include "variate/runtime/stream_gpu/gpu.hpp"

namespace variate::runtime {
namespace {

using cuda::driver;
using stream_gpu::Result;

/// Works in the device's primary context, which is the one that the CUDA runtime and PyTorch use
/// too. It is never released: at exit the driver may be gone, and it frees it.
class CudaGpu final : public stream_gpu::Gpu {
 public:
  explicit CudaGpu(int index) {
    const int device = stream_gpu::device_at(driver(), index);
    driver().check(driver().primary_context_retain(&context_, device), "open the device");
  }

  const stream_gpu::Api& api() const override { return driver(); }

  Result enter(int& /*previous*/) const noexcept override {
    return driver().context_push(context_);
  }

  void leave(int /*previous*/) const noexcept override {
    cuda::ContextHandle popped = nullptr;
    driver().context_pop(&popped);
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

  codegen::KernelSource print(const ir::Program& program) const override {
    return cuda_source(program);
  }

  Binary compile(const ir::Program& program, const std::string& source,
                 const std::string& architecture) const override {
    return is_bundle_in_use() ? find_in_bundles(program.name(), source, architecture)
                              : nvrtc::compile_to_cubin(nvrtc_job(program, source, architecture));
  }

  u64 max_workgroups(int /*workgroup_size*/) const override { return 0x7fffffff; }

 private:
  cuda::ContextHandle context_ = nullptr;
};

std::unique_ptr<stream_gpu::Gpu> open_gpu(int index) {
  return std::make_unique<CudaGpu>(index);
}

constexpr stream_gpu::Vendor nvidia{"cuda", cuda::device_count, cuda::describe_device, open_gpu};

}  // namespace

std::vector<DeviceInfo> list_cuda() {
  return stream_gpu::list_devices(nvidia);
}

std::shared_ptr<Backend> open_cuda(int index, const DeviceOptions& /*options*/) {
  return stream_gpu::open_device(nvidia, index);
}

}  // namespace variate::runtime
