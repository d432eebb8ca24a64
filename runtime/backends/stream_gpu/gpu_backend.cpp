#include "variate/runtime/backends/stream_gpu/gpu_backend.hpp"

#include <fmt/core.h>

#include "variate/runtime/backends/stream_gpu/memory.hpp"

namespace variate::runtime::stream_gpu {
namespace {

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

std::unique_ptr<Memory> GpuBackend::allocate(u64 bytes) {
  return std::make_unique<DeviceMemory>(stream_, bytes);
}

std::unique_ptr<Memory> GpuBackend::allocate_on_host(u64 bytes) {
  return std::make_unique<DeviceMemory>(stream_, bytes, DeviceMemory::OnHost());
}

std::unique_ptr<Memory> GpuBackend::borrow(void* handle, u64 bytes) {
  return std::make_unique<DeviceMemory>(stream_, ordinal_, handle, bytes);
}

std::unique_ptr<Executable> GpuBackend::load(const ir::Program& program) {
  return std::make_unique<GpuExecutable>(
      stream_, kept_modules_, program.workgroup_size,
      stream_.gpu().toolchain().code_for(program, info_.architecture));
}

Abilities GpuBackend::abilities() const {
  Abilities abilities = all_abilities;
  abilities.multiprocessors = multiprocessors_;
  return abilities;
}

bool GpuBackend::is_recording() const {
  const Stream::Current current(stream_);
  return stream_.is_capturing();
}

void GpuBackend::note_use(std::span<const Argument> buffers) const {
  if (stream_.is_hosts()) {
    const Stream::Current current(stream_);
    lend_to_host(stream_, buffers, true);
  }
}

double GpuBackend::time(const std::function<void()>& work) {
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

void GpuBackend::check_reach(const Argument& buffer, bool is_managed) const {
  if (buffer.size == 0) {
    return;
  }
  const Api& api = stream_.api();
  const Stream::Current current(stream_);
  const Address first = address_of(buffer);
  for (const Address address : {first, first + buffer.size * size_of(buffer.dtype) - 1}) {
    int owner = 0;
    const Result result = api.pointer_get_attribute(&owner, device_ordinal_attribute, address);
    if (result != Result::success) {
      api.forget_failure();
      // What a graph allocates has no memory behind it until the graph runs.
      if (stream_.is_capturing()) {
        return;
      }
      if (result != Result::invalid_value) {
        api.check(result, "look up a pointer");
      }
      throw InputError(
          fmt::format("a tensor reaches {:#x}, which is not memory of {}; check its "
                      "device, its pointer and its strides",
                      address, info_.name));
    }
    if (owner != ordinal_ && !is_managed) {
      throw InputError(fmt::format("a tensor is said to be on {}, but is on GPU {}; name that one",
                                   info_.name, owner));
    }
  }
}

void GpuBackend::record(EventHandle event) const {
  const Stream::Current current(stream_);
  stream_.api().check(stream_.api().event_record(event, stream_.handle()), "read its clock");
}

std::vector<DeviceInfo> Vendor::list() const {
  std::vector<DeviceInfo> devices(device_count());
  for (int index = 0; index < std::ssize(devices); ++index) {
    devices[index] = describe_device(*this, index);
  }
  return devices;
}

DeviceInfo Vendor::usable_device(int index) const {
  check_device_index(name, index, device_count());
  DeviceInfo info = describe_device(*this, index);
  if (!info.problem.empty()) {
    throw Error(info.problem);
  }
  return info;
}

}  // namespace variate::runtime::stream_gpu
