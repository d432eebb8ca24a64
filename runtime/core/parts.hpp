#pragma once

#include <algorithm>

#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

/// Calls `launch(part, elements_before_it)` for each slice of a buffer that its device reaches at
/// full speed. On most devices that is the whole buffer. It is for work that may be cut anywhere.
template <class Launch>
void for_each_part(const Argument& whole, const Launch& launch) {
  const u64 width = size_of(whole.dtype);
  Argument part = whole;
  for (u64 done = 0; done < whole.size; done += part.size) {
    part.offset = whole.offset + done * width;
    part.size = std::min(whole.size - done, whole.memory->reach(part.offset) / width);
    launch(part, done);
  }
}

}  // namespace variate::runtime
