#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "variate/runtime/backends/vulkan/adapter.hpp"

namespace variate::runtime::vulkan {

/// False during exit, and in a forked child.
bool may_call_driver();

/// Owns the handle of a Vulkan object.
template <class Handle>
class Owned {
 public:
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned(VkDevice device, Destroy destroy) : device_(device), destroy_(destroy) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle != VK_NULL_HANDLE && may_call_driver()) {
      destroy_(device_, handle, nullptr);
    }
  }

  Handle handle = VK_NULL_HANDLE;

 private:
  VkDevice device_;
  Destroy destroy_;
};

/// An open device and its one queue. Safe on any thread.
class Context {
 public:
  explicit Context(Adapter adapter);
  /// Adopts a host's device, and borrows its queue until `give_back_queue`.
  Context(Adapter adapter, VkDevice adopted, VkQueue queue);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  const Adapter& adapter() const { return adapter_; }
  VkDevice device() const { return device_.get(); }

  /// Submits the commands that `record` records. They see the results of all earlier work, and the
  /// host sees theirs after `wait`. This blocks only while too many submissions are in flight.
  void submit(const std::function<void(VkCommandBuffer)>& record);
  void wait();
  /// A `wait` for destructors. It can ignore errors, since a lost device runs nothing any more.
  void wait_quietly() noexcept;

  // The rest is for an adopted device, whose work the host submits.

  /// An object that `clear` destroys in place.
  struct Shared {
    std::shared_ptr<void> slot;
    void (*clear)(void* slot);
  };

  bool is_adopted() const { return is_adopted_; }
  void give_back_queue();
  void keep(Shared object);
  /// Destroys the kept objects that nobody else holds.
  void collect();
  /// Destroys all kept objects. After that, `check_open` throws an InputError.
  void close();
  void check_open() const;

 private:
  /// One submission. A fixed ring of them bounds the memory.
  struct Turn {
    VkCommandBuffer commands = nullptr;
    VkFence fence = VK_NULL_HANDLE;
    bool is_running = false;
  };

  void create_pool();
  void prepare(Turn& turn);
  void finish(Turn& turn);

  Adapter adapter_;
  std::unique_ptr<VkDevice_T, void (*)(VkDevice)> device_;
  Owned<VkCommandPool> pool_;
  VkQueue queue_ = nullptr;
  std::mutex mutex_;
  std::array<Turn, 32> turns_;
  std::size_t next_ = 0;
  bool is_adopted_ = false;
  std::atomic<bool> is_closed_ = false;
  std::mutex kept_mutex_;
  std::vector<Shared> kept_;
};

/// Makes all that kernels and copies have written visible to later ones, and to the host.
void record_barrier(VkCommandBuffer commands);

}  // namespace variate::runtime::vulkan
