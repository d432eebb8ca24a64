#pragma once

#include <atomic>
#include <map>

#include "variate/runtime/backends/stream_gpu/stream.hpp"

namespace variate::runtime::stream_gpu {

/// A cubin or a code object that the driver has loaded.
struct Module {
  Module(const Stream& stream, Binary loaded_image, const std::string& entry_point);

  Binary image;  ///< Outlives the module, as HIP does not promise to copy it.
  Owned<ModuleHandle> owned;
  FunctionHandle function = nullptr;
};

/// The modules that a host's stream or graph may still run. Finding out when it is done would cost
/// an event for each launch, so they stay loaded, and are reused if the same kernel is made again.
class KeptModules {
 public:
  void add(std::shared_ptr<const Module> module);
  std::shared_ptr<const Module> find(std::string_view image) const;

 private:
  mutable std::mutex mutex_;
  std::multimap<std::string_view, std::shared_ptr<const Module>> by_image_;
};

class GpuExecutable final : public Executable {
 public:
  GpuExecutable(const Stream& stream, KeptModules& kept, int workgroup_size, MachineCode code);
  GpuExecutable(const GpuExecutable&) = delete;
  GpuExecutable& operator=(const GpuExecutable&) = delete;
  ~GpuExecutable() override;

  void launch(u64 workgroups, std::span<const Argument> arguments) const override;

 private:
  const Stream& stream_;
  KeptModules& kept_;
  std::shared_ptr<const Module> module_;
  unsigned workgroup_size_;
  u64 max_workgroups_;
  std::vector<codegen::Slot> slots_;
  /// Whether a host's stream has had a launch, for which the module must be kept.
  mutable std::atomic<bool> is_lent_ = false;
};

}  // namespace variate::runtime::stream_gpu
