#include "variate/runtime/backends/stream_gpu/memory.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/runtime/core/address_space.hpp"

namespace variate::runtime::stream_gpu {
namespace {

[[noreturn]] void throw_out_of_memory(const Api& api, u64 bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  api.check(api.memory_get_info(&free, &total), "allocate memory");
  throw Error(
      fmt::format("the GPU is out of memory: {} MiB are wanted and {} of {} MiB are free; "
                  "drop some buffers, or work in smaller parts",
                  ((bytes - 1) >> 20) + 1, free >> 20, total >> 20));
}

/// Says why that memory cannot be borrowed and what to do, or returns an empty string if it can be.
std::string problem_with(const Gpu& gpu, int ordinal, Address address, u64 bytes) {
  const Api& api = gpu.api();
  int owner = 0;
  const Result result = api.pointer_get_attribute(&owner, device_ordinal_attribute, address);
  if (result != Result::invalid_value) {
    api.check(result, "look up a pointer");
  }
  const std::optional<Allocation> whole =
      result == Result::success ? gpu.allocation_at(address) : std::nullopt;
  if (!whole) {
    api.forget_failure();
    return fmt::format("{} did not allocate it; give a device pointer, or upload the values",
                       api.name);
  }
  if (owner != ordinal) {
    return fmt::format("it is on GPU {}, not {}; borrow it there", owner, ordinal);
  }
  if (const u64 room = whole->start + whole->bytes - address; bytes > room) {
    return fmt::format("its allocation ends after {} bytes; borrow fewer", room);
  }
  return "";
}

}  // namespace

DeviceMemory::DeviceMemory(const Stream& stream, u64 bytes)
    : stream_(stream), owned_(stream, stream.api().memory_free) {
  const Api& api = stream.api();
  const Stream::Current current(stream);
  const Stream::BesideCapture beside_capture(stream);
  const Result result = api.memory_allocate(&owned_.handle, bytes);
  if (result == Result::out_of_memory) {
    api.forget_failure();
    throw_out_of_memory(api, bytes);
  }
  api.check(result, "allocate memory");
  address_ = owned_.handle;
}

DeviceMemory::DeviceMemory(const Stream& stream, u64 bytes, OnHost /*tag*/)
    : stream_(stream), owned_(stream, stream.api().memory_free) {
  const Api& api = stream.api();
  const Stream::Current current(stream);
  const Stream::BesideCapture beside_capture(stream);
  api.check(api.host_allocate(&on_host_, bytes, portable_and_mapped), "allocate host memory");
  api.check(api.host_get_address(&address_, on_host_, 0), "map host memory");
}

DeviceMemory::DeviceMemory(const Stream& stream, int ordinal, void* borrowed, u64 bytes)
    : stream_(stream),
      owned_(stream, stream.api().memory_free),
      address_(reinterpret_cast<Address>(borrowed)) {
  if (bytes == address_space_bytes) {
    return;
  }
  const Stream::Current current(stream);
  const std::string problem = problem_with(stream.gpu(), ordinal, address_, bytes);
  if (!problem.empty()) {
    throw InputError(fmt::format("cannot borrow {} bytes at {}: {}", bytes, borrowed, problem));
  }
}

DeviceMemory::~DeviceMemory() {
  if (is_captured_) {
    owned_.handle = 0;
  }
}

std::byte* DeviceMemory::host_data() const {
  if (on_host_ != nullptr) {
    stream_.api().home.check(stream_.api().name);  // A forked child lacks these pages.
  }
  return static_cast<std::byte*>(on_host_);
}

void DeviceMemory::lend(bool is_captured) {
  is_lent_ = true;
  if (is_captured) {
    is_captured_ = true;
  }
}

template <class Copy>
void DeviceMemory::copy_in_turn(StreamHandle through, const Copy& copy) const {
  const Api& api = stream_.api();
  const Stream::Current current(stream_);
  if (through != stream_.own_handle() && stream_.is_capturing()) {
    throw InputError("a buffer cannot be read or written during a capture; end the capture first");
  }
  const Stream::BesideCapture beside_capture(stream_);
  if (is_lent_) {
    stream_.wait_for_followed();
  }
  api.check(copy(through), "copy between the host and the device");
  api.check(api.stream_synchronize(through), "finish the queued work");
}

void DeviceMemory::write(u64 offset, std::span<const std::byte> from) {
  // A new table is copied on our own stream, so that a graph does not capture the copy. That stream
  // waits for none of the host's streams except the null one.
  const bool is_private = is_owned() && !is_lent_;
  copy_in_turn(is_private ? stream_.own_handle() : stream_.handle(), [&](StreamHandle through) {
    return stream_.api().copy_to_device(address_ + offset, from.data(), from.size(), through);
  });
}

void DeviceMemory::read(u64 offset, std::span<std::byte> to) const {
  copy_in_turn(stream_.handle(), [&](StreamHandle through) {
    return stream_.api().copy_to_host(to.data(), address_ + offset, to.size(), through);
  });
}

void lend_to_host(const Stream& stream, std::span<const Argument> arguments, bool is_scratch) {
  const auto own_memory = [&](const Argument& argument) {
    auto* memory = static_cast<DeviceMemory*>(argument.memory);
    return memory != nullptr && memory->is_owned() && memory->is_scratch == is_scratch ? memory
                                                                                       : nullptr;
  };
  if (std::ranges::none_of(arguments, own_memory)) {
    return;
  }
  const bool is_captured = stream.is_capturing();
  for (const Argument& argument : arguments) {
    if (DeviceMemory* memory = own_memory(argument)) {
      memory->lend(is_captured);
    }
  }
  if (!is_captured) {
    stream.follow_host();
  }
}

}  // namespace variate::runtime::stream_gpu
