#pragma once

#include <atomic>

#include "variate/runtime/backends/stream_gpu/stream.hpp"

namespace variate::runtime::stream_gpu {

class DeviceMemory final : public Memory {
 public:
  struct OnHost {};

  DeviceMemory(const Stream& stream, u64 bytes);
  /// Allocates mapped host memory. It is never freed, so a launch need not track the stream that
  /// uses it.
  DeviceMemory(const Stream& stream, u64 bytes, OnHost tag);
  /// Wraps the caller's memory. Throws an InputError unless all of it is on the device `ordinal`.
  DeviceMemory(const Stream& stream, int ordinal, void* borrowed, u64 bytes);
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory() override;

  void write(u64 offset, std::span<const std::byte> from) override;
  void read(u64 offset, std::span<std::byte> to) const override;

  std::byte* host_data() const override;
  Address address() const override { return address_; }
  bool is_owned() const { return owned_.handle != 0; }

  /// Records that a host's stream uses this memory. A graph may be replayed at any time, so memory
  /// that one has captured is never freed.
  void lend(bool is_captured);

 private:
  /// Orders a copy after the work on this memory, and waits for it.
  template <class Copy>
  void copy_in_turn(StreamHandle through, const Copy& copy) const;

  const Stream& stream_;
  Owned<Address> owned_;
  Address address_ = 0;
  void* on_host_ = nullptr;
  std::atomic<bool> is_lent_ = false;
  std::atomic<bool> is_captured_ = false;
};

/// Keeps our own memory among the arguments alive for the work that is now on the host's stream. It
/// takes either the scratch memory, or all the rest.
void lend_to_host(const Stream& stream, std::span<const Argument> arguments, bool is_scratch);

}  // namespace variate::runtime::stream_gpu
