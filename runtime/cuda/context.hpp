#pragma once

#include "variate/runtime/cuda/driver.hpp"

namespace variate::runtime::cuda {

/// A device's primary context, which is the one that the CUDA runtime and PyTorch use too, and a
/// stream in it. Neither is ever released: at exit the driver may be gone, and it frees both.
class Context {
 public:
  explicit Context(DeviceHandle device);

  /// Makes the context current on this thread, and afterwards restores the caller's.
  class Current {
   public:
    explicit Current(const Context& context);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();
  };

  StreamHandle stream() const { return stream_; }

  /// Waits for the stream. A fault in a kernel shows up here.
  void synchronize() const;

  /// Calls `destroy(handle)` once the stream's work is done. For destructors, so it reports no
  /// error: after a fault or at exit, there is nothing left to free.
  template <class Handle>
  void release(Result (*destroy)(Handle), Handle handle) const noexcept {
    if (driver().context_push(handle_) == Result::success) {
      driver().stream_synchronize(stream_);
      destroy(handle);
      pop();
    }
  }

 private:
  static void pop() noexcept;

  ContextHandle handle_ = nullptr;
  StreamHandle stream_ = nullptr;
};

}  // namespace variate::runtime::cuda
