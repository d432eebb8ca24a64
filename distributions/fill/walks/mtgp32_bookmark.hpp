#pragma once

#include <list>

#include "variate/runtime/core/device.hpp"

namespace variate::sampling {

/// Where the last fill of mtgp32 on a device ended. The next part of an array goes on from there,
/// where it would otherwise have to go through all that comes before it again.
struct Bookmark {
  Buffer<u32> states;
  u64 seed = 0;
  u32 round = 0;
  /// A host's streams and graphs run in an order of their own, so theirs is never resumed.
  bool is_guests = false;
};

/// Has the device's last bookmark to itself, or a new one if that is out. It holds no lock, since a
/// host's pool may run another fill while it waits for this one.
class BorrowedBookmark {
 public:
  explicit BorrowedBookmark(const Device& device);
  BorrowedBookmark(const Device& device, bool is_guests);
  ~BorrowedBookmark();
  BorrowedBookmark(const BorrowedBookmark&) = delete;
  BorrowedBookmark& operator=(const BorrowedBookmark&) = delete;

  Bookmark& get() { return held_.front(); }

 private:
  /// Just one, which moves between lists without allocating.
  std::list<Bookmark> held_;
};

/// So that the next fill on the device allocates none, on a host's stream or on ours.
void reserve_bookmarks(const Device& device);

}  // namespace variate::sampling
