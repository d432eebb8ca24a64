#pragma once

#include <cstddef>

namespace variate::test {

/// How often this thread has called operator new.
std::size_t allocations_so_far();

template <class Work>
std::size_t allocations_in(const Work& work) {
  const std::size_t before = allocations_so_far();
  work();
  return allocations_so_far() - before;
}

}  // namespace variate::test
