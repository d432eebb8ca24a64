#include "variate/runtime/core/address_space.hpp"

#include <bit>

#include <fmt/core.h>

#include "variate/runtime/core/backend.hpp"
#include "variate/runtime/support/per_thread.hpp"

namespace variate::runtime {
namespace {

/// No host memory lies at or above this address, but a Vulkan driver may give out any address.
constexpr u64 upper_half = u64{1} << 63;

struct AddressSpace {
  const Backend* backend;
  u64 start;
  AnyBuffer elements;
};

const AnyBuffer& address_space(const Device& device, DType dtype, u64 start) {
  // Each thread has its own list, so that a warm call takes no lock.
  auto& known = per_thread<AddressSpace, std::vector<AddressSpace>>();
  const Backend* backend = &backend_of(device);
  for (const AddressSpace& space : known) {
    if (space.backend == backend && space.start == start && space.elements.dtype() == dtype) {
      return space.elements;
    }
  }
  const u64 size = address_space_bytes / size_of(dtype);
  known.push_back({backend, start, device.borrow(std::bit_cast<void*>(start), dtype, size)});
  return known.back().elements;
}

}  // namespace

AnyBuffer buffer_at(const Device& device, u64 address, DType dtype, u64 size) {
  if (size == 0) {
    return device.empty(dtype, 0);
  }
  const u64 width = size_of(dtype);
  const u64 half = device.info().kind == DeviceKind::gpu ? address & upper_half : 0;
  const u64 offset = address - half;
  if (offset < width || offset > address_space_bytes ||
      size > (address_space_bytes - offset) / width) {
    throw InputError(
        fmt::format("there cannot be {} {} values at the address {:#x}; check the "
                    "pointer, the shape and the strides",
                    size, dtype_text(dtype), address));
  }
  if (address % width != 0 && device.info().kind == DeviceKind::gpu) {
    throw InputError(fmt::format("{} cannot reach {} values at {:#x}; align them to {} bytes",
                                 device.info().name, dtype_text(dtype), address, width));
  }
  const u64 start = half + width + address % width;
  return address_space(device, dtype, start).slice((address - start) / width, size);
}

}  // namespace variate::runtime
