#include "variate/runtime/cuda/cuda_backend.hpp"

#include <array>
#include <utility>

#include <fmt/core.h>

#include "variate/codegen/cuda/cuda.hpp"
#include "variate/ir/suggest.hpp"
#include "variate/runtime/cuda/context.hpp"
#include "variate/runtime/cuda/devices.hpp"
#include "variate/runtime/cuda/nvrtc.hpp"

namespace variate::runtime {
namespace {

using cuda::check;
using cuda::Context;
using cuda::driver;

/// Every GPU takes 4 KiB of parameters, and a slot needs at most 8 bytes.
constexpr std::size_t max_slots = 512;

/// A handle of the driver's, destroyed after the work that may use it.
template <class Handle>
class Owned {
 public:
  Owned(const Context& context, cuda::Result (*destroy)(Handle))
      : context_(context), destroy_(destroy) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle != Handle{}) {
      context_.release(destroy_, handle);
    }
  }

  Handle handle{};

 private:
  const Context& context_;
  cuda::Result (*destroy_)(Handle);
};

class CudaMemory final : public Memory {
 public:
  CudaMemory(const Context& context, u64 bytes)
      : context_(context), address_(context, driver().memory_free) {
    const Context::Current current(context_);
    const cuda::Result result = driver().memory_allocate(&address_.handle, bytes);
    if (result == cuda::Result::out_of_memory) {
      throw_out_of_memory(bytes);
    }
    check(result, "allocate memory");
  }

  void write(u64 offset, std::span<const std::byte> from) override {
    const Context::Current current(context_);
    check(driver().copy_to_device(address() + offset, from.data(), from.size(), context_.stream()),
          "copy to the device");
    context_.synchronize();
  }

  void read(u64 offset, std::span<std::byte> to) const override {
    const Context::Current current(context_);
    check(driver().copy_to_host(to.data(), address() + offset, to.size(), context_.stream()),
          "copy from the device");
    context_.synchronize();
  }

  cuda::Address address() const { return address_.handle; }

 private:
  [[noreturn]] static void throw_out_of_memory(u64 bytes) {
    std::size_t free = 0;
    std::size_t total = 0;
    check(driver().memory_get_info(&free, &total), "allocate memory");
    throw Error(
        fmt::format("the GPU is out of memory: {} MiB are wanted and {} of {} MiB are free; "
                    "drop some buffers, or work in smaller parts",
                    ((bytes - 1) >> 20) + 1, free >> 20, total >> 20));
  }

  const Context& context_;
  Owned<cuda::Address> address_;
};

u64 slot_value(const codegen::Slot& slot, const Argument& argument) {
  if (slot.is_size) {
    return argument.size;
  }
  if (argument.memory != nullptr) {
    return static_cast<const CudaMemory*>(argument.memory)->address() + argument.offset;
  }
  return argument.bits;
}

class CudaExecutable final : public Executable {
 public:
  CudaExecutable(const Context& context, const ir::Program& program,
                 const std::string& architecture)
      : context_(context),
        module_(context, driver().module_unload),
        workgroup_size_(program.workgroup_size) {
    codegen::KernelSource source = codegen::print_cuda(program);
    slots_ = std::move(source.slots);
    if (slots_.size() > max_slots) {
      throw InputError(fmt::format(
          "the kernel {} takes {} scalars, buffers and sizes, and CUDA allows {}; pass the scalars "
          "in a buffer",
          in_quotes(program.name()), slots_.size(), max_slots));
    }
    const Binary cubin = nvrtc::compile_to_cubin({.name = program.name(),
                                                  .source = source.text,
                                                  .architecture = architecture,
                                                  .fast_math = program.math == Math::fast});
    const Context::Current current(context_);
    check(driver().module_load(&module_.handle, cubin->data()), "load a kernel");
    check(driver().module_get_function(&function_, module_.handle, source.entry_point.c_str()),
          "load a kernel");
  }

  /// One grid holds 2^31 - 1 workgroups, which is all that a launch may ask for.
  void launch(u64 workgroups, std::span<const Argument> arguments) const override {
    // The driver copies as many bytes as each parameter has, which are a value's low ones.
    std::array<u64, max_slots> values;
    std::array<void*, max_slots> pointers;
    for (std::size_t k = 0; k < slots_.size(); ++k) {
      values[k] = slot_value(slots_[k], arguments[slots_[k].parameter]);
      pointers[k] = &values[k];
    }
    const Context::Current current(context_);
    check(driver().launch(function_, static_cast<unsigned>(workgroups), 1, 1, workgroup_size_, 1, 1,
                          0, context_.stream(), pointers.data(), nullptr),
          "launch a kernel");
  }

 private:
  const Context& context_;
  Owned<cuda::ModuleHandle> module_;
  cuda::FunctionHandle function_ = nullptr;
  unsigned workgroup_size_;
  std::vector<codegen::Slot> slots_;
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(DeviceInfo info, cuda::DeviceHandle device)
      : info_(std::move(info)), context_(device) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Memory> allocate(u64 bytes) override {
    return std::make_unique<CudaMemory>(context_, bytes);
  }

  std::unique_ptr<Executable> load(const ir::Program& program) override {
    return std::make_unique<CudaExecutable>(context_, program, info_.architecture);
  }

  void synchronize() override { context_.synchronize(); }

  double time(const std::function<void()>& work) override {
    Owned start(context_, driver().event_destroy);
    Owned end(context_, driver().event_destroy);
    {
      const Context::Current current(context_);
      check(driver().event_create(&start.handle, 0), "make an event");
      check(driver().event_create(&end.handle, 0), "make an event");
    }
    record(start.handle);
    work();  // In the caller's own context.
    record(end.handle);
    context_.synchronize();

    const Context::Current current(context_);
    float milliseconds = 0;
    check(driver().event_elapsed_time(&milliseconds, start.handle, end.handle), "read its clock");
    return milliseconds / 1e3;
  }

 private:
  void record(cuda::EventHandle event) const {
    const Context::Current current(context_);
    check(driver().event_record(event, context_.stream()), "read its clock");
  }

  DeviceInfo info_;
  Context context_;
};

}  // namespace

std::vector<DeviceInfo> list_cuda() {
  try {
    std::vector<DeviceInfo> devices(cuda::device_count());
    for (int index = 0; index < std::ssize(devices); ++index) {
      devices[index] = cuda::describe_device(index);
    }
    return devices;
  } catch (const Error& error) {
    return {{.name = "cuda", .kind = DeviceKind::gpu, .problem = error.what()}};
  }
}

std::shared_ptr<Backend> open_cuda(int index, const DeviceOptions& /*options*/) {
  const int count = cuda::device_count();
  if (index >= count) {
    throw InputError(
        fmt::format("there is no device cuda:{}; the last is cuda:{}", index, count - 1));
  }
  DeviceInfo info = cuda::describe_device(index);
  if (!info.problem.empty()) {
    throw Error(info.problem);
  }
  return std::make_shared<CudaBackend>(std::move(info), cuda::device_at(index));
}

}  // namespace variate::runtime
