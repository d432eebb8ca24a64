#pragma once

#include "variate/runtime/core/device.hpp"

namespace variate {

/// Calls `task(work, k)` once for each k from 0 to `count` - 1, on any threads and in any order,
/// and returns when all have returned. It must not throw.
using ParallelFor = void (*)(void* pool, u64 count, void (*task)(void* work, u64 k), void* work);

/// What a host program lends. Each kind of device reads its own members.
struct Host {
  /// A CUDA or HIP stream. Null is the default stream, and the vendors' handles for the legacy and
  /// the per-thread stream count too.
  void* stream = nullptr;
  /// A VkCommandBuffer that is being recorded, for a device from `VulkanGuest`.
  void* commands = nullptr;
  /// The CPU's threads. Without it they are Variate's own.
  ParallelFor parallel_for = nullptr;
  void* pool = nullptr;
};

namespace runtime {
/// What the innermost guest of this thread on that device was lent, or null.
const Host* host_of(const Backend& backend);
}  // namespace runtime

/// While it lives, this thread's work on a device goes to what the host lends. The latest one
/// counts. Guests may end in any order, but each on the thread that made it.
///
/// On CUDA and HIP a launch only joins the host's stream, and may be captured there. It is not
/// ordered with work from outside the scope. On the CPU a launch returns with its work done.
class Guest {
 public:
  explicit Guest(const Device& device, const Host& host = {});
  Guest(const Guest&) = delete;
  Guest& operator=(const Guest&) = delete;
  ~Guest();

 private:
  friend const Host* runtime::host_of(const runtime::Backend& backend);

  Device device_;
  const runtime::Backend* backend_;
  Host host_;
  mutable const Guest* outer_;
};

}  // namespace variate
