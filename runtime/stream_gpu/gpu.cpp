#include "variate/runtime/stream_gpu/gpu.hpp"

#include <array>
#include <utility>

#include <fmt/core.h>

#include "variate/ir/suggest.hpp"
#include "variate/runtime/stream_gpu/memory.hpp"

namespace variate::runtime::stream_gpu {
namespace {

/// Every GPU takes 4 KiB of parameters. A slot needs at most 8 bytes, as does the first workgroup.
constexpr std::size_t max_slots = 511;

u64 slot_value(const codegen::Slot& slot, const Argument& argument) {
  if (slot.is_size) {
    return argument.size;
  }
  if (argument.memory != nullptr) {
    return static_cast<const DeviceMemory*>(argument.memory)->address() + argument.offset;
  }
  return argument.bits;
}

class GpuExecutable final : public Executable {
 public:
  GpuExecutable(const Stream& stream, const ir::Program& program, const std::string& architecture)
      : stream_(stream),
        module_(stream, stream.api().module_unload),
        workgroup_size_(program.workgroup_size),
        max_workgroups_(stream.gpu().max_workgroups(program.workgroup_size)) {
    const Api& api = stream.api();
    codegen::KernelSource source = stream.gpu().print(program);
    slots_ = std::move(source.slots);
    if (slots_.size() > max_slots) {
      throw InputError(fmt::format(
          "the kernel {} takes {} scalars, buffers and sizes, and {} allows {}; pass the scalars "
          "in a buffer",
          in_quotes(program.name()), slots_.size(), api.name, max_slots));
    }
    image_ = stream.gpu().compile(program, source.text, architecture);
    const Stream::Current current(stream);
    api.check(api.module_load(&module_.handle, image_->data()), "load a kernel");
    api.check(api.module_get_function(&function_, module_.handle, source.entry_point.c_str()),
              "load a kernel");
  }

  void launch(u64 workgroups, std::span<const Argument> arguments) const override {
    // The driver copies as many bytes as each parameter has, which are a value's low ones.
    std::array<u64, max_slots> values;
    std::array<void*, max_slots + 1> pointers;
    for (std::size_t k = 0; k < slots_.size(); ++k) {
      values[k] = slot_value(slots_[k], arguments[slots_[k].parameter]);
      pointers[k] = &values[k];
    }
    const Api& api = stream_.api();
    const Stream::Current current(stream_);
    for (u64 first = 0; first < workgroups; first += max_workgroups_) {
      const auto count = static_cast<unsigned>(std::min(max_workgroups_, workgroups - first));
      pointers[slots_.size()] = &first;
      api.check(api.launch(function_, count, 1, 1, workgroup_size_, 1, 1, 0, stream_.handle(),
                           pointers.data(), nullptr),
                "launch a kernel");
    }
  }

 private:
  const Stream& stream_;
  Binary image_;  ///< Outlives the module, as HIP does not promise to copy it.
  Owned<ModuleHandle> module_;
  FunctionHandle function_ = nullptr;
  unsigned workgroup_size_;
  u64 max_workgroups_;
  std::vector<codegen::Slot> slots_;
};

class GpuBackend final : public Backend {
 public:
  GpuBackend(DeviceInfo info, int ordinal, std::unique_ptr<Gpu> gpu)
      : info_(std::move(info)), ordinal_(ordinal), stream_(std::move(gpu)) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Memory> allocate(u64 bytes) override {
    return std::make_unique<DeviceMemory>(stream_, bytes);
  }

  std::unique_ptr<Memory> borrow(void* handle, u64 bytes) override {
    return std::make_unique<DeviceMemory>(stream_, ordinal_, handle, bytes);
  }

  std::unique_ptr<Executable> load(const ir::Program& program) override {
    return std::make_unique<GpuExecutable>(stream_, program, info_.architecture);
  }

  void synchronize() override { stream_.synchronize(); }

  double time(const std::function<void()>& work) override {
    const Api& api = stream_.api();
    Owned start(stream_, api.event_destroy);
    Owned end(stream_, api.event_destroy);
    {
      const Stream::Current current(stream_);
      api.check(api.event_create(&start.handle, 0), "make an event");
      api.check(api.event_create(&end.handle, 0), "make an event");
    }
    record(start.handle);
    work();  // With the caller's own device current.
    record(end.handle);
    stream_.synchronize();

    const Stream::Current current(stream_);
    float milliseconds = 0;
    api.check(api.event_elapsed_time(&milliseconds, start.handle, end.handle), "read its clock");
    return milliseconds / 1e3;
  }

 private:
  void record(EventHandle event) const {
    const Stream::Current current(stream_);
    stream_.api().check(stream_.api().event_record(event, stream_.handle()), "read its clock");
  }

  DeviceInfo info_;
  int ordinal_;
  Stream stream_;
};

DeviceInfo describe_device(const Vendor& vendor, int index) {
  DeviceInfo info{.name = fmt::format("{}:{}", vendor.name, index), .kind = DeviceKind::gpu};
  try {
    vendor.describe(index, info);
  } catch (const Error& error) {
    info.problem = error.what();
  }
  return info;
}

}  // namespace

std::vector<DeviceInfo> list_devices(const Vendor& vendor) {
  try {
    std::vector<DeviceInfo> devices(vendor.device_count());
    for (int index = 0; index < std::ssize(devices); ++index) {
      devices[index] = describe_device(vendor, index);
    }
    return devices;
  } catch (const Error& error) {
    return {{.name = std::string(vendor.name), .kind = DeviceKind::gpu, .problem = error.what()}};
  }
}

std::shared_ptr<Backend> open_device(const Vendor& vendor, int index) {
  const int count = vendor.device_count();
  if (index >= count) {
    throw InputError(fmt::format("there is no device {0}:{1}; the last is {0}:{2}", vendor.name,
                                 index, count - 1));
  }
  DeviceInfo info = describe_device(vendor, index);
  if (!info.problem.empty()) {
    throw Error(info.problem);
  }
  return std::make_shared<GpuBackend>(std::move(info), index, vendor.open(index));
}

}  // namespace variate::runtime::stream_gpu
