#include "variate/runtime/core/scratch.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/core/backend.hpp"
#include "variate/runtime/core/guest.hpp"
#include "variate/runtime/core/tape.hpp"
#include "variate/runtime/support/per_thread.hpp"

namespace variate::runtime {
namespace {

/// This bounds what streams that no longer exist can leave behind.
constexpr std::size_t most_spares = 64;

/// The most recently used come first. Nothing is freed under the lock, since that may wait.
struct Pool {
  template <class Predicate>
  std::list<SpareBuffer> remove(const Predicate& is_unwanted) {
    std::list<SpareBuffer> removed;
    const std::scoped_lock lock(mutex);
    for (auto next = spares.begin(); next != spares.end();) {
      if (const auto spare = next++; is_unwanted(*spare)) {
        removed.splice(removed.end(), spares, spare);
      }
    }
    return removed;
  }

  /// Leaves in `some` what no longer fits.
  void add(std::list<SpareBuffer>& some) {
    const std::scoped_lock lock(mutex);
    spares.splice(spares.begin(), some);
    while (spares.size() > most_spares) {
      some.splice(some.end(), spares, std::prev(spares.end()));
    }
  }

  std::mutex mutex;
  std::list<SpareBuffer> spares;
};

AnyBuffer fresh_scratch(const Device& device, DType dtype, u64 size, bool is_zeros) {
  AnyBuffer fresh = device.empty(dtype, size);
  if (is_zeros) {
    Buffer<u64>(fresh).fill(0);
  }
  return fresh;
}

Pool& pool() {
  static auto& only = *new Pool;
  return only;
}

}  // namespace

Queue Queue::of(const Device& device) {
  const Host* host = host_of(backend_of(device));
  // The device's own stream keeps its order with the null one.
  if (host == nullptr || host->stream == nullptr) {
    return {};
  }
  constexpr std::uintptr_t per_thread_stream = 2;  // In both CUDA and HIP.
  const bool is_per_thread = reinterpret_cast<std::uintptr_t>(host->stream) == per_thread_stream;
  return {true, host->stream, is_per_thread ? std::this_thread::get_id() : std::thread::id()};
}

AnyBuffer Scratch::take(DType dtype, u64 size, bool is_zeros) {
  const ir::DefaultFloatMode float_mode;
  if (Tape* tape = Tape::current()) {
    AnyBuffer kept = fresh_scratch(device_, dtype, size, is_zeros);
    tape->keep(kept);
    return kept;
  }
  const Backend& backend = backend_of(device_);
  is_recorded_ = lent_.empty() ? backend.is_recording() : is_recorded_;
  const Queue queue = Queue::of(device_);
  std::list<SpareBuffer> alike = pool().remove([&](const SpareBuffer& spare) {
    return !is_recorded_ && spare.buffer.argument().owner == &backend && spare.queue == queue &&
           spare.buffer.dtype() == dtype && spare.is_zeros == is_zeros;
  });
  alike.sort(
      [](const SpareBuffer& a, const SpareBuffer& b) { return a.buffer.size() < b.buffer.size(); });
  const auto fit = std::ranges::find_if(
      alike, [&](const SpareBuffer& each) { return each.buffer.size() >= size; });
  const bool is_found = fit != alike.end();
  if (is_found) {
    lent_.splice(lent_.end(), alike, fit);
  } else if (!alike.empty()) {
    alike.pop_back();  // The new one replaces it, so growing sizes do not pile up.
  }
  pool().add(alike);
  if (!is_found) {
    const AnyBuffer fresh = fresh_scratch(device_, dtype, std::max<u64>(size, 1), is_zeros);
    fresh.argument().memory->is_scratch = true;
    lent_.push_back({queue, fresh, is_zeros});
  }
  return lent_.back().buffer.slice(0, size);
}

Scratch::~Scratch() {
  if (lent_.empty()) {
    return;
  }
  auto& used = per_thread<Scratch, std::vector<Argument>>();
  used.resize(lent_.size());
  std::ranges::transform(lent_, used.begin(),
                         [](const SpareBuffer& each) { return each.buffer.argument(); });
  try {
    backend_of(device_).note_use(used);
  } catch (const Error&) {
    return;  // The stream has failed, which its next use reports.
  }
  if (!is_recorded_) {
    pool().add(lent_);
  }
}

bool release_scratch(const Backend& backend) {
  const auto is_own = [&](const SpareBuffer& spare) {
    return spare.buffer.argument().owner == &backend;
  };
  return !pool().remove(is_own).empty();
}

}  // namespace variate::runtime
