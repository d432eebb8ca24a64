#include "variate/runtime/backends/webgpu/context.hpp"

#include <cstring>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "variate/ir/support/error.hpp"
#include "variate/ir/support/round_up.hpp"
#include "variate/runtime/core/backend.hpp"
#include "variate/runtime/support/exit.hpp"

namespace variate::runtime::webgpu {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<Handle, std::unique_ptr<Context>> contexts;
};

Registry& registry() {
  static auto& only = *new Registry;
  return only;
}

struct Answer {
  u32 status = 0;
  Handle device = nullptr;
  std::string message;
};

/// wgpu-native reports a buffer that it cannot allocate as invalid.
bool is_out_of_memory(ErrorType type, StringView message) {
  return type == ErrorType::out_of_memory ||
         to_line(message).find("Not enough memory") != std::string::npos;
}

}  // namespace

void Release::operator()(Handle handle) const {
  if (api().home.is_this()) {
    release(handle);
  }
}

Context& Context::open(const Adapter& adapter) {
  api().home.check("WebGPU");
  const std::scoped_lock lock(registry().mutex);
  auto& contexts = registry().contexts;
  if (!contexts.contains(adapter.handle)) {
    contexts.emplace(adapter.handle, std::unique_ptr<Context>(new Context(adapter)));
    watch_for_exit([&context = *contexts.at(adapter.handle)] { context.finish_quietly(); });
  }
  return *contexts.at(adapter.handle);
}

Context::Context(const Adapter& adapter) {
  const auto on_loss = [](const Handle*, u32, StringView message, void* context, void*) {
    static_cast<Context*>(context)->loss_ = to_line(message);
  };
  // The first failure is the cause of those after it.
  const auto on_error = [](const Handle*, ErrorType type, StringView message, void* context,
                           void*) {
    std::optional<Failure>& failure = static_cast<Context*>(context)->failure_;
    failure = failure.value_or(Failure{is_out_of_memory(type, message), to_line(message)});
  };
  const auto on_device = [](u32 status, Handle device, StringView message, void* answer, void*) {
    *static_cast<Answer*>(answer) = {status, device, to_line(message)};
  };
  const DeviceDescriptor descriptor{.feature_count = adapter.has_int64 ? 1U : 0U,
                                    .features = &shader_int64,
                                    .limits = &adapter.limits,
                                    .on_loss = {.callback = on_loss, .user = this},
                                    .on_error = {.callback = on_error, .user = this}};
  Answer answer;
  api().request_device(adapter.handle, &descriptor, {.callback = on_device, .user = &answer});
  if (answer.status != success) {
    throw Error(fmt::format("WebGPU cannot open {} ({}); update its driver", adapter.description,
                            answer.message));
  }
  device_ = answer.device;
  queue_ = api().get_queue(device_);
}

/// A software driver would go on computing while the process tears it down.
void Context::finish_quietly() {
  if (const auto held = lock_quietly(); held && !loss_) {
    api().poll(device_, 1, nullptr);
  }
}

std::unique_lock<std::mutex> Context::lock() {
  api().home.check("WebGPU");
  return std::unique_lock(mutex_);
}

std::unique_lock<std::mutex> Context::lock_quietly() {
  return api().home.is_this() ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
}

void Context::check(std::string_view action) {
  const std::optional<Failure> failure = std::exchange(failure_, std::nullopt);
  if (loss_) {
    throw Error(fmt::format("WebGPU cannot {} ({}): {}", action, *loss_, lost_device));
  }
  if (failure && failure->is_out_of_memory) {
    throw Error(fmt::format(
        "the WebGPU device is out of memory, and cannot {}; drop some buffers, or work in smaller "
        "parts",
        action));
  }
  if (failure) {
    throw Error(fmt::format("WebGPU cannot {}: {}", action, failure->message));
  }
}

Owned Context::create_buffer(u64 bytes, u64 usages) {
  const BufferDescriptor descriptor{.usage = usages, .size = bytes};
  Owned buffer(api().create_buffer(device_, &descriptor), api().release_buffer);
  if (failure_ && failure_->is_out_of_memory && !loss_) {
    // Buffers that were dropped are held by their submissions, until a poll finds those done.
    failure_.reset();
    api().poll(device_, 1, nullptr);
    buffer.reset(api().create_buffer(device_, &descriptor));
  }
  check(fmt::format("allocate {} bytes", bytes));
  return buffer;
}

void Context::write(Handle buffer, u64 offset, std::span<const std::byte> from) {
  api().write_buffer(queue_, buffer, offset, from.data(), from.size());
  check("copy to the device");
}

void Context::read(Handle buffer, u64 offset, std::span<std::byte> to) {
  const u64 skipped = offset % 4;
  const u64 bytes = round_up(skipped + to.size(), 4);
  Answer answer;  // Outlives the buffer, whose release answers a request that is still open.
  const Owned staging = create_buffer(bytes, usage::map_read | usage::copy_target);
  submit("copy from the device", [&](Handle encoder) {
    api().copy(encoder, buffer, offset - skipped, staging.get(), 0, bytes);
  });
  const auto on_map = [](u32 status, StringView message, void* user, void*) {
    *static_cast<Answer*>(user) = {.status = status, .message = to_line(message)};
  };
  api().map(staging.get(), map_to_read, 0, bytes, {.callback = on_map, .user = &answer});
  api().poll(device_, 1, nullptr);
  check("copy from the device");
  if (answer.status != success) {
    throw Error("WebGPU cannot copy from the device: " + answer.message);
  }
  const auto* mapped = static_cast<const std::byte*>(api().mapped_range(staging.get(), 0, bytes));
  if (mapped == nullptr) {
    check("copy from the device");
    throw Error("WebGPU cannot copy from the device: its buffer is not mapped");
  }
  std::memcpy(to.data(), mapped + skipped, to.size());
  api().unmap(staging.get());
}

void Context::submit(std::string_view action, const std::function<void(Handle)>& record) {
  const Owned encoder(api().create_encoder(device_, nullptr), api().release_encoder);
  record(encoder.get());
  const Owned commands(api().finish(encoder.get(), nullptr), api().release_commands);
  // The library ends the process if it is given commands that failed.
  check(action);

  // Each submission holds memory until a poll finds it done.
  u64& oldest = in_flight_[submissions_++ % in_flight_.size()];
  if (oldest != 0) {
    api().poll(device_, 1, &oldest);
    check(action);
  }
  Handle list = commands.get();
  oldest = api().submit(queue_, 1, &list);
}

void Context::synchronize() {
  check("finish its work");
  api().poll(device_, 1, nullptr);
  check("finish its work");
}

}  // namespace variate::runtime::webgpu
