#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "variate/runtime/core/argument.hpp"

namespace variate::runtime {

/// The messages for the errors that a kernel may report. Equal lists share a flag, on every device.
class ErrorReport {
 public:
  ErrorReport() = default;
  /// Message k is used if the lowest bit that the kernel set is k. The last one covers all higher
  /// bits.
  explicit ErrorReport(const std::vector<std::string>& messages);

  u32 flag() const { return flag_; }

 private:
  u32 flag_ = 0;
};

/// The words in which a device's kernels flag bad input. They lie in host memory if the device can
/// write there, so a call sees the errors of finished kernels without a wait or a copy.
class ErrorFlags {
 public:
  /// The size of a flag's buffer. A kernel tells a flag from a caller's status buffer by this size.
  static constexpr u64 buffer_size = 2;

  explicit ErrorFlags(Backend& backend);
  ErrorFlags(const ErrorFlags&) = delete;
  ErrorFlags& operator=(const ErrorFlags&) = delete;
  ~ErrorFlags();

  /// The buffer for a kernel to store its bits in. The first call allocates.
  Argument argument(ErrorReport report);

  /// If any flag is set, clears them all and throws an InputError.
  void poll();
  /// The same, for a caller that has just synchronized. It also reads flags that need a copy.
  void check();

  /// Frees the flags early, for a back end whose memory must not outlive its other members.
  void release();

 private:
  [[noreturn]] void raise(u32 flag, u32 bits);
  void lower();

  Backend& backend_;
  std::mutex mutex_;
  std::unique_ptr<Memory> owned_;
  std::atomic<Memory*> memory_ = nullptr;
  /// Whether a kernel has been given a flag since they were last copied.
  std::atomic<bool> is_armed_ = false;
};

}  // namespace variate::runtime
