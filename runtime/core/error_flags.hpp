#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "variate/runtime/core/argument.hpp"

namespace variate::runtime {

/// What a kernel may report. Equal reports share a flag, on every device.
class ErrorReport {
 public:
  ErrorReport() = default;
  /// Message k is for a flag whose lowest bit is k. The last serves all higher bits too.
  explicit ErrorReport(const std::vector<std::string>& messages);

  u32 flag() const { return flag_; }

 private:
  u32 flag_ = 0;
};

/// Words in which a device's kernels note bad input. They lie in the host's memory where the device
/// can write that, so a call finds the errors of finished kernels without waiting or copying.
class ErrorFlags {
 public:
  /// The size of a flag's buffer. A kernel tells it from a caller's status by that.
  static constexpr u64 buffer_size = 2;

  explicit ErrorFlags(Backend& backend);
  ErrorFlags(const ErrorFlags&) = delete;
  ErrorFlags& operator=(const ErrorFlags&) = delete;
  ~ErrorFlags();

  /// The buffer for a kernel to store its bits in. The first call allocates.
  Argument argument(ErrorReport report);

  /// If a flag is raised, lowers all and throws an InputError.
  void poll();
  /// The same for a caller that has just waited, so it also looks at flags that must be copied.
  void check();

  /// For a back end whose memory must not outlive its members.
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
