#include "variate/runtime/core/host_memory.hpp"

#include <cstdlib>
#include <cstring>

#include <fmt/core.h>
#include <sys/mman.h>

namespace variate::runtime {

HostMemory::HostMemory(u64 bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool is_large = bytes >= 2 * huge_page;
  void* data = nullptr;
  if (posix_memalign(&data, is_large ? huge_page : cache_line, bytes) != 0) {
    throw Error(fmt::format("out of host memory for {} bytes; work in smaller pieces", bytes));
  }
  data_ = static_cast<std::byte*>(data);
  owned_.reset(data_);
#ifdef MADV_HUGEPAGE
  if (is_large) {
    // With small pages, the faults of a first fill cost more than its arithmetic.
    madvise(data, bytes, MADV_HUGEPAGE);
  }
#endif
}

void HostMemory::write(u64 offset, std::span<const std::byte> from) {
  std::memcpy(data_ + offset, from.data(), from.size());
}

void HostMemory::read(u64 offset, std::span<std::byte> to) const {
  std::memcpy(to.data(), data_ + offset, to.size());
}

void HostMemory::Free::operator()(std::byte* data) const {
  std::free(data);
}

}  // namespace variate::runtime
