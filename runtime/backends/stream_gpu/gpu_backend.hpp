#pragma once

#include "variate/runtime/backends/stream_gpu/executable.hpp"

namespace variate::runtime::stream_gpu {

class GpuBackend final : public Backend {
 public:
  GpuBackend(DeviceInfo info, int ordinal, std::unique_ptr<Gpu> gpu)
      : info_(std::move(info)), ordinal_(ordinal), stream_(*this, std::move(gpu)) {}

  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Memory> allocate(u64 bytes) override;
  std::unique_ptr<Memory> allocate_on_host(u64 bytes) override;
  std::unique_ptr<Memory> borrow(void* handle, u64 bytes) override;
  std::unique_ptr<Executable> load(const ir::Program& program) override;
  void synchronize() override { stream_.synchronize(); }
  Abilities abilities() const override;
  bool is_recording() const override;
  void note_use(std::span<const Argument> buffers) const override;
  double time(const std::function<void()>& work) override;

  /// Throws an InputError unless both ends of a buffer are memory of this GPU, or managed memory of
  /// any GPU. Many allocations may lie between the ends, as in a host's growing pool.
  void check_reach(const Argument& buffer, bool is_managed) const;

 private:
  void record(EventHandle event) const;

  DeviceInfo info_;
  int ordinal_;
  Stream stream_;
  KeptModules kept_modules_;
  int multiprocessors_ =
      device_attribute(stream_.api(), ordinal_, stream_.gpu().multiprocessor_count_attribute());
};

/// How a vendor's GPUs are found.
struct Vendor {
  std::string_view name;  ///< "cuda" or "hip".
  /// Returns at least 1, or throws an Error that says what is missing.
  int (*device_count)();
  /// Sets the description and the architecture. Throws an Error if there is no code for the GPU.
  void (*describe)(int index, DeviceInfo& info);

  std::vector<DeviceInfo> list() const;
  /// One entry of that list. Throws if there is no such GPU, or it cannot be used.
  DeviceInfo usable_device(int index) const;
};

}  // namespace variate::runtime::stream_gpu
