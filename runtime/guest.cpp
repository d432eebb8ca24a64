#include "variate/runtime/guest.hpp"

#include <fmt/core.h>

#include "variate/runtime/address_space.hpp"
#include "variate/runtime/cuda/cuda_contexts.hpp"

namespace variate {
namespace {

thread_local const Guest* innermost = nullptr;

// What follows is remembered by each thread, so that a warm call takes no lock.

struct KnownDevice {
  Platform platform;
  int ordinal;
  u64 context;
  Device device;
};

Device open_device(Platform platform, int ordinal) {
  if (platform == Platform::cpu) {
    return Device::open("cpu");
  }
  if (platform == Platform::cuda) {
    return runtime::cuda::open_in_current_context(ordinal);
  }
  return Device::open(fmt::format("hip:{}", ordinal));
}

struct AddressSpace {
  const runtime::Backend* backend;
  u64 start;
  AnyBuffer elements;
};

const AnyBuffer& address_space(const Device& device, DType dtype, u64 start) {
  thread_local std::vector<AddressSpace> known;
  const runtime::Backend* backend = &runtime::backend_of(device);
  for (const AddressSpace& space : known) {
    if (space.backend == backend && space.start == start && space.elements.dtype() == dtype) {
      return space.elements;
    }
  }
  const u64 size = runtime::address_space_bytes / size_of(dtype);
  known.push_back({backend, start, device.borrow(std::bit_cast<void*>(start), dtype, size)});
  return known.back().elements;
}

}  // namespace

const runtime::Backend& runtime::backend_of(const Device& device) {
  return *device.empty(DType::u8, 0).argument().owner;
}

Guest::Guest(const Device& device, const Host& host)
    : device_(device), backend_(&runtime::backend_of(device)), host_(host), outer_(innermost) {
  innermost = this;
}

Guest::~Guest() {
  innermost = outer_;
}

const Host* Guest::host_of(const runtime::Backend& backend) {
  for (const Guest* guest = innermost; guest != nullptr; guest = guest->outer_) {
    if (guest->backend_ == &backend) {
      return &guest->host_;
    }
  }
  return nullptr;
}

const Host* Guest::host_of(const Device& device) {
  return host_of(runtime::backend_of(device));
}

Device host_device(Platform platform, int ordinal) {
  thread_local std::vector<KnownDevice> known;
  const u64 context = platform == Platform::cuda ? runtime::cuda::current_context_id() : 0;
  for (const KnownDevice& each : known) {
    if (each.platform == platform && each.ordinal == ordinal && each.context == context) {
      return each.device;
    }
  }
  known.push_back({platform, ordinal, context, open_device(platform, ordinal)});
  return known.back().device;
}

AnyBuffer buffer_at(const Device& device, u64 address, DType dtype, u64 size) {
  if (size == 0) {
    return device.empty(dtype, 0);
  }
  const u64 width = size_of(dtype);
  const u64 end = runtime::address_space_bytes;
  if (address < width || address > end || size > (end - address) / width) {
    throw InputError(
        fmt::format("there cannot be {} {} values at the address {:#x}; check the "
                    "pointer, the shape and the strides",
                    size, name_of(dtype), address));
  }
  if (address % width != 0 && device.info().kind != DeviceKind::cpu) {
    throw InputError(fmt::format("{} cannot reach {} values at {:#x}; align them to {} bytes",
                                 device.info().name, name_of(dtype), address, width));
  }
  const u64 start = width + address % width;
  return address_space(device, dtype, start).slice((address - start) / width, size);
}

}  // namespace variate
