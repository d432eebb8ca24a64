#include "variate/distributions/fill/walks/mtgp32_bookmark.hpp"

#include <algorithm>
#include <mutex>

#include "variate/distributions/engines/mtgp32.hpp"
#include "variate/runtime/core/guest.hpp"

namespace variate::sampling {
namespace {

struct Shelf {
  std::mutex mutex;
  /// The most recently used comes first.
  std::list<Bookmark> idle;
};

/// Never destroyed: at exit, a driver may already be gone.
Shelf& shelf() {
  static auto& only = *new Shelf;
  return only;
}

bool is_gpu(const Device& device) {
  return device.info().kind == DeviceKind::gpu;
}

}  // namespace

BorrowedBookmark::BorrowedBookmark(const Device& device)
    : BorrowedBookmark(
          device, is_gpu(device) && runtime::host_of(runtime::backend_of(device)) != nullptr) {}

BorrowedBookmark::BorrowedBookmark(const Device& device, bool is_guests) {
  const auto fits = [&](const Bookmark& bookmark) {
    return bookmark.states.device() == device && bookmark.is_guests == is_guests;
  };
  std::unique_lock lock(shelf().mutex);
  if (const auto found = std::ranges::find_if(shelf().idle, fits); found != shelf().idle.end()) {
    held_.splice(held_.begin(), shelf().idle, found);
    return;
  }
  lock.unlock();
  const u64 words = u64{Mtgp32State::generators} * Mtgp32State::state_words;
  held_.push_back({.states = device.empty<u32>(words), .is_guests = is_guests});
}

BorrowedBookmark::~BorrowedBookmark() {
  const std::scoped_lock lock(shelf().mutex);
  shelf().idle.splice(shelf().idle.begin(), held_);
}

void reserve_bookmarks(const Device& device) {
  for (const bool is_guests : {false, is_gpu(device)}) {
    const BorrowedBookmark made(device, is_guests);
  }
}

}  // namespace variate::sampling
