#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "variate/runtime/backends/webgpu/adapters.hpp"

namespace variate::runtime::webgpu {

/// Releases a handle, except in a forked child.
struct Release {
  Release(Api::Release function) : release(function) {}
  void operator()(Handle handle) const;

  Api::Release release;
};

/// An owned handle. The library keeps its object alive until the work that uses it is done.
using Owned = std::unique_ptr<void, Release>;

/// A device and its queue. The library reports errors by a callback that does not say whose call
/// failed, so a thread holds the lock for all its calls.
class Context {
 public:
  /// A context is never closed: its callbacks and its work may outlive any owner.
  static Context& open(const Adapter& adapter);

  /// Throws an Error in a forked child.
  [[nodiscard]] std::unique_lock<std::mutex> lock();
  /// For destructors. In a forked child it holds nothing.
  [[nodiscard]] std::unique_lock<std::mutex> lock_quietly();
  Handle device() const { return device_; }

  /// Throws if a call has failed since the last check. `action` follows "cannot".
  void check(std::string_view action);

  Owned create_buffer(u64 bytes, u64 usages);
  /// Writes whole 32-bit words. The write takes effect at the next submission.
  void write(Handle buffer, u64 offset, std::span<const std::byte> from);
  /// Reads any range of bytes, from a buffer whose size is a multiple of 4.
  void read(Handle buffer, u64 offset, std::span<std::byte> to);

  /// Submits the commands that `record` gives to an encoder, and may wait for much older ones.
  void submit(std::string_view action, const std::function<void(Handle encoder)>& record);
  void synchronize();

 private:
  struct Failure {
    bool is_out_of_memory = false;
    std::string message;
  };

  explicit Context(const Adapter& adapter);
  void finish_quietly();

  std::mutex mutex_;
  Handle device_ = nullptr;
  Handle queue_ = nullptr;
  std::optional<Failure> failure_;
  std::optional<std::string> loss_;
  /// The last submissions, as a ring.
  std::array<u64, 64> in_flight_ = {};
  u64 submissions_ = 0;
};

}  // namespace variate::runtime::webgpu
