#pragma once

#include <optional>

#include "variate/runtime/backends/stream_gpu/api.hpp"
#include "variate/runtime/compile/toolchain/gpu_toolchain.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime::stream_gpu {

struct Allocation {
  Address start = 0;
  std::size_t bytes = 0;
};

/// One GPU. This interface holds all that differs between CUDA and HIP.
class Gpu {
 public:
  virtual ~Gpu() = default;

  virtual const Api& api() const = 0;
  virtual const GpuToolchain& toolchain() const = 0;
  virtual int multiprocessor_count_attribute() const = 0;

  /// Makes it this thread's device. `leave` restores the caller's, from what is put in `previous`.
  virtual Result enter(int& previous) const noexcept = 0;
  virtual void leave(int previous) const noexcept = 0;

  /// The driver's allocation that contains `address`, if there is one.
  virtual std::optional<Allocation> allocation_at(Address address) const = 0;

  /// The most workgroups in one driver launch. If that is fewer than Executable allows, the
  /// vendor's kernels must take a last u32 parameter with the index of their first workgroup.
  virtual u64 max_workgroups(int workgroup_size) const = 0;
};

}  // namespace variate::runtime::stream_gpu
