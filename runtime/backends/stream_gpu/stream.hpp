#pragma once

#include <mutex>

#include "variate/runtime/backends/stream_gpu/gpu.hpp"

namespace variate::runtime::stream_gpu {

/// A GPU and the stream that our work on it uses: our own, or within a Guest the host's. We never
/// destroy ours: at exit the driver may be gone, and it frees them itself.
class Stream {
 public:
  Stream(const Backend& owner, std::unique_ptr<Gpu> gpu);

  /// Makes the GPU current on this thread, and afterwards restores the caller's.
  class Current {
   public:
    explicit Current(const Stream& stream);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current() { gpu_.leave(previous_); }

   private:
    const Gpu& gpu_;
    int previous_ = 0;
  };

  /// Switches this thread to the relaxed capture mode. Otherwise allocating, loading, freeing or
  /// waiting would invalidate a graph capture that is under way anywhere in the process.
  class BesideCapture {
   public:
    explicit BesideCapture(const Stream& stream) noexcept;
    BesideCapture(const BesideCapture&) = delete;
    BesideCapture& operator=(const BesideCapture&) = delete;
    ~BesideCapture() { api_.exchange_capture_mode(&mode_); }

   private:
    const Api& api_;
    int mode_ = relaxed_capture_mode;
  };

  const Gpu& gpu() const { return *gpu_; }
  const Api& api() const { return gpu_->api(); }

  bool is_hosts() const;
  StreamHandle handle() const;
  StreamHandle own_handle() const { return own_; }

  /// Waits for the stream. A fault in a kernel shows up here.
  void synchronize() const;

  // These three need the GPU to be current.

  bool is_capturing() const;
  /// Makes `follower_` wait for the work so far on the host's stream. We can then wait for that
  /// work even after the host has destroyed its stream.
  void follow_host() const;
  void wait_for_followed() const;

  /// Calls `destroy(handle)` once our own and all followed work is done. It is for destructors, so
  /// it reports no error: after a fault or at exit, there is nothing left to free.
  template <class Handle>
  void release(Result (*destroy)(Handle), Handle handle) const noexcept {
    if (int previous = 0; api().home.is_this() && gpu_->enter(previous) == Result::success) {
      const BesideCapture beside_capture(*this);
      api().stream_synchronize(own_);
      api().stream_synchronize(follower_);
      destroy(handle);
      gpu_->leave(previous);
    }
  }

 private:
  const Backend& owner_;
  std::unique_ptr<Gpu> gpu_;
  StreamHandle own_ = nullptr;
  /// Does nothing but wait for the hosts' streams, by way of the event.
  StreamHandle follower_ = nullptr;
  EventHandle event_ = nullptr;
  mutable std::mutex event_mutex_;
};

/// A handle of the driver's, destroyed after the work that may use it.
template <class Handle>
class Owned {
 public:
  Owned(const Stream& stream, Result (*destroy)(Handle)) : stream_(stream), destroy_(destroy) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle != Handle{}) {
      stream_.release(destroy_, handle);
    }
  }

  Handle handle{};

 private:
  const Stream& stream_;
  Result (*destroy_)(Handle);
};

}  // namespace variate::runtime::stream_gpu
