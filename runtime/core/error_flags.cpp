#include "variate/runtime/core/error_flags.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {
namespace {

constexpr u32 flag_count = 256;
using Words = std::array<u32, flag_count + ErrorFlags::buffer_size>;

struct Reports {
  std::mutex mutex;
  /// Flag 0 has a general message, for the reports that come after all other flags are taken.
  std::vector<std::vector<std::string>> messages = {
      {"a parameter that was read on the device is out of range; check its values"}};
  std::atomic<u32> count = 1;
};

/// Never destroyed, because a kernel may be launched at exit.
Reports& reports() {
  static auto& all = *new Reports;
  return all;
}

std::string message_for(u32 flag, u32 bits) {
  const std::scoped_lock lock(reports().mutex);
  const std::vector<std::string>& messages = reports().messages[flag];
  return messages[std::min<std::size_t>(std::countr_zero(bits), messages.size() - 1)];
}

}  // namespace

ErrorReport::ErrorReport(const std::vector<std::string>& messages) {
  Reports& all = reports();
  const std::scoped_lock lock(all.mutex);
  const auto place = std::ranges::find(all.messages, messages) - all.messages.begin();
  if (place == all.count && place < flag_count) {
    all.messages.push_back(messages);
    ++all.count;
  }
  flag_ = place % flag_count;
}

ErrorFlags::ErrorFlags(Backend& backend) : backend_(backend) {}

ErrorFlags::~ErrorFlags() = default;

Argument ErrorFlags::argument(ErrorReport report) {
  if (memory_ == nullptr) {
    const ir::DefaultFloatMode float_mode;
    const std::scoped_lock lock(mutex_);
    if (!owned_) {
      owned_ = backend_.allocate_on_host(sizeof(Words));
      lower();
      memory_ = owned_.get();
    }
  }
  is_armed_.store(true, std::memory_order_relaxed);
  return {.dtype = DType::u32,
          .owner = &backend_,
          .memory = memory_,
          .offset = report.flag() * sizeof(u32),
          .size = buffer_size};
}

void ErrorFlags::poll() {
  const Memory* memory = memory_;
  auto* words = memory == nullptr ? nullptr : reinterpret_cast<u32*>(memory->host_data());
  const u32 count = words == nullptr ? 0 : reports().count.load(std::memory_order_relaxed);
  for (u32 flag = 0; flag < count; ++flag) {
    if (const u32 bits = std::atomic_ref(words[flag]).load(std::memory_order_relaxed); bits != 0) {
      raise(flag, bits);
    }
  }
}

void ErrorFlags::check() {
  const Memory* memory = memory_;
  if (memory == nullptr || memory->host_data() != nullptr) {
    poll();
  } else if (is_armed_.exchange(false)) {
    Words words{};
    memory->read(0, std::as_writable_bytes(std::span(words)));
    for (u32 flag = 0; flag < flag_count; ++flag) {
      if (words[flag] != 0) {
        raise(flag, words[flag]);
      }
    }
  }
}

void ErrorFlags::release() {
  memory_ = nullptr;
  owned_.reset();
}

void ErrorFlags::raise(u32 flag, u32 bits) {
  const ir::DefaultFloatMode float_mode;
  try {
    backend_.synchronize();      // Or the kernel might raise its flag again.
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): only the host can wait just now.
  }
  lower();
  throw InputError(fmt::format("{}. A kernel on {} found that, in this call or an earlier one",
                               message_for(flag, bits), backend_.info().name));
}

void ErrorFlags::lower() {
  if (auto* words = reinterpret_cast<u32*>(owned_->host_data())) {
    for (u32 flag = 0; flag < flag_count; ++flag) {
      std::atomic_ref(words[flag]).store(0, std::memory_order_relaxed);
    }
  } else {
    const Words zeros{};
    owned_->write(0, std::as_bytes(std::span(zeros)));
  }
}

}  // namespace variate::runtime
