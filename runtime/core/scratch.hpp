#pragma once

#include <list>
#include <thread>

#include "variate/runtime/core/device.hpp"

namespace variate::runtime {

/// Where this thread's launches on a device go. Launches in one queue never overlap, so they may
/// reuse each other's scratch memory.
struct Queue {
  static Queue of(const Device& device);

  bool is_hosts = false;
  void* stream = nullptr;
  /// Set for the per-thread default stream, whose one handle means another stream on each thread.
  std::thread::id thread = {};

  bool operator==(const Queue&) const = default;
};

/// A buffer of a queue's pool.
struct SpareBuffer {
  Queue queue;
  AnyBuffer buffer;
  bool is_zeros;
};

/// Lends buffers for one call. They go back to a pool of the queue's afterwards, since allocating
/// and freeing would wait for a GPU. A graph that records the call keeps them.
class Scratch {
 public:
  explicit Scratch(Device device) : device_(std::move(device)) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  AnyBuffer take(DType dtype, u64 size) { return take(dtype, size, false); }
  /// A buffer of u64 zeros, which the call's kernels must leave as zeros.
  AnyBuffer take_zeros(u64 size) { return take(DType::u64, size, true); }
  AnyBuffer take(DType dtype, u64 size, bool is_zeros);

 private:
  Device device_;
  std::list<SpareBuffer> lent_;
  bool is_recorded_ = false;
};

/// Empties a device's pools, and returns whether they held anything.
bool release_scratch(const Backend& backend);

}  // namespace variate::runtime
