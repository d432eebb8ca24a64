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

/// One GPU, and all in which its vendor differs from the other.
class Gpu {
 public:
  virtual ~Gpu() = default;

  virtual const Api& api() const = 0;
  virtual const GpuToolchain& toolchain() const = 0;

  /// Makes it this thread's device. `leave` restores the caller's, from what is put in `previous`.
  virtual Result enter(int& previous) const noexcept = 0;
  virtual void leave(int previous) const noexcept = 0;

  /// The whole of what the vendor's allocator gave out around `address`.
  virtual std::optional<Allocation> allocation_at(Address address) const = 0;

  /// The most that one launch takes. A vendor that allows fewer than Executable does must give its
  /// kernels a last parameter, the u32 index of their first workgroup.
  virtual u64 max_workgroups(int workgroup_size) const = 0;
};

}  // namespace variate::runtime::stream_gpu
