#pragma once

#include "variate/runtime/stream_gpu/stream.hpp"

namespace variate::runtime::stream_gpu {

class DeviceMemory final : public Memory {
 public:
  DeviceMemory(const Stream& stream, u64 bytes);
  /// Over the caller's memory. Throws an InputError unless all of it is on the device `ordinal`.
  DeviceMemory(const Stream& stream, int ordinal, void* borrowed, u64 bytes);

  void write(u64 offset, std::span<const std::byte> from) override;
  void read(u64 offset, std::span<std::byte> to) const override;

  Address address() const { return address_; }

 private:
  const Stream& stream_;
  Owned<Address> owned_;
  Address address_ = 0;
};

}  // namespace variate::runtime::stream_gpu
