#pragma once

#include <list>

#include "variate/runtime/core/device.hpp"

namespace variate::sampling {

/// The state at which the last fill of mtgp32 on a device ended. The engine cannot jump, so without
/// it each part of an array would have to step through all the parts before.
struct Bookmark {
  Buffer<u32> states;
  u64 seed = 0;
  u32 round = 0;
  /// A Guest's bookmark is never resumed, since a host's streams and graphs may run in any order.
  bool is_guests = false;
};

/// Takes the device's last bookmark for one fill, or makes a new one if that is in use. It holds no
/// lock meanwhile, since a host's thread pool may run another fill while it waits for this one.
class BorrowedBookmark {
 public:
  explicit BorrowedBookmark(const Device& device);
  BorrowedBookmark(const Device& device, bool is_guests);
  ~BorrowedBookmark();
  BorrowedBookmark(const BorrowedBookmark&) = delete;
  BorrowedBookmark& operator=(const BorrowedBookmark&) = delete;

  Bookmark& get() { return held_.front(); }

 private:
  /// A list of one, so that it can be spliced in and out without allocating.
  std::list<Bookmark> held_;
};

/// Allocates the bookmarks that the next fill on the device may need, with or without a Guest.
void reserve_bookmarks(const Device& device);

}  // namespace variate::sampling
