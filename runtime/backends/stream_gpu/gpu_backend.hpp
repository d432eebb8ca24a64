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
  double time(const std::function<void()>& work) override;

  /// Throws an InputError unless both ends of a buffer are memory of this GPU, or if it is managed
  /// of any. Between them may lie many allocations, as in a host's growing pool.
  void check_reach(const Argument& buffer, bool is_managed) const;

 private:
  void record(EventHandle event) const;

  DeviceInfo info_;
  int ordinal_;
  Stream stream_;
  KeptModules kept_modules_;
};

}  // namespace variate::runtime::stream_gpu
