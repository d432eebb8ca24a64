#pragma once

#include "variate/runtime/stream_gpu/gpu.hpp"

namespace variate::runtime::stream_gpu {

/// A GPU, and the stream that all our work on it goes through. The stream is never destroyed: at
/// exit the driver may be gone, and it frees it.
class Stream {
 public:
  explicit Stream(std::unique_ptr<Gpu> gpu);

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

  const Gpu& gpu() const { return *gpu_; }
  const Api& api() const { return gpu_->api(); }
  StreamHandle handle() const { return handle_; }

  /// Waits for the stream. A fault in a kernel shows up here.
  void synchronize() const;

  /// Calls `destroy(handle)` once the stream's work is done. For destructors, so it reports no
  /// error: after a fault or at exit, there is nothing left to free.
  template <class Handle>
  void release(Result (*destroy)(Handle), Handle handle) const noexcept {
    if (int previous = 0; gpu_->enter(previous) == Result::success) {
      api().stream_synchronize(handle_);
      destroy(handle);
      gpu_->leave(previous);
    }
  }

 private:
  std::unique_ptr<Gpu> gpu_;
  StreamHandle handle_ = nullptr;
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
