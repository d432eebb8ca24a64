#pragma once

#include "variate/runtime/core/device.hpp"

namespace variate {

/// A host program's thread pool. It must call `task(work, k)` once for each k from 0 to `count` -
/// 1, on any threads and in any order, and return when all calls have returned. It must not throw.
using ParallelFor = void (*)(void* pool, u64 count, void (*task)(void* work, u64 k), void* work);

/// The stream, command buffer or thread pool of the program that embeds Variate. Each kind of
/// device reads only its own members.
struct Host {
  /// A CUDA or HIP stream. Null is the default stream. The vendors' special handles for the legacy
  /// and the per-thread stream work too.
  void* stream = nullptr;
  /// A VkCommandBuffer that is being recorded, for a device from `VulkanGuest`.
  void* commands = nullptr;
  /// The threads that run CPU kernels. If it is null, Variate uses its own.
  ParallelFor parallel_for = nullptr;
  /// The first argument of `parallel_for`.
  void* pool = nullptr;
};

namespace runtime {
/// Internal: the Host of this thread's newest Guest on that device, or null.
const Host* host_of(const Backend& backend);
}  // namespace runtime

/// A scope in which this thread's work on `device` uses the stream, command buffer or thread pool
/// of `host` in place of Variate's own. If there are several for one device, the newest applies.
/// They may be destroyed in any order, but each on the thread that made it.
///
/// On CUDA and HIP a launch is only enqueued on the host's stream, where a graph may capture it. It
/// is not ordered with work from outside the scope. On the CPU a launch returns when it is done.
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
