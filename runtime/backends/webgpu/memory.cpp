#include "variate/runtime/backends/webgpu/memory.hpp"

#include <algorithm>
#include <bit>

#include "variate/ir/support/round_up.hpp"

namespace variate::runtime::webgpu {
namespace {

/// Each copy goes through a staging buffer of its own size.
constexpr u64 longest_copy = 16 << 20;

}  // namespace

u64 binding_limit(const Limits& limits) {
  // A count of its bytes must fit a u32.
  return std::min({limits.storage_binding_bytes, limits.buffer_bytes, u64{1} << 31});
}

u32 page_bytes(const Limits& limits) {
  return static_cast<u32>(std::bit_floor(binding_limit(limits)));
}

BlockMemory::BlockMemory(Context& context, u64 bytes, const Limits& limits)
    : context_(context), page_bytes_(page_bytes(limits)) {
  const u64 total = round_up(bytes, 4);
  block_bytes_ = total <= limits.buffer_bytes ? total : std::bit_floor(limits.buffer_bytes);
  const auto lock = context_.lock();
  for (u64 offset = 0; offset < total; offset += block_bytes_) {
    blocks_.push_back(
        context_.create_buffer(std::min(block_bytes_, total - offset),
                               usage::storage | usage::copy_source | usage::copy_target));
  }
}

BlockMemory::~BlockMemory() {
  const auto lock = context_.lock_quietly();
  blocks_.clear();
}

void BlockMemory::write(u64 offset, std::span<const std::byte> from) {
  const auto lock = context_.lock();
  while (!from.empty()) {
    u64 step = next_step(offset, from.size()) / 4 * 4;
    if (offset % 4 != 0 || step == 0) {
      step = std::min<u64>(from.size(), 4 - offset % 4);
      write_within_word(offset, from.first(step));
    } else {
      context_.write(block_at(offset), offset % block_bytes_, from.first(step));
    }
    context_.submit("copy to the device", [](Handle /*encoder*/) {});
    context_.synchronize();
    offset += step;
    from = from.subspan(step);
  }
}

void BlockMemory::read(u64 offset, std::span<std::byte> to) const {
  const auto lock = context_.lock();
  while (!to.empty()) {
    const u64 step = next_step(offset, to.size());
    context_.read(block_at(offset), offset % block_bytes_, to.first(step));
    offset += step;
    to = to.subspan(step);
  }
}

bool BlockMemory::is_contiguous(u64 begin, u64 end) const {
  return begin / block_bytes_ == (end - 1) / block_bytes_;
}

GroupEntry BlockMemory::binding(u64 begin, u64 end) const {
  return {.buffer = block_at(begin), .offset = begin % block_bytes_, .size = end - begin};
}

u64 BlockMemory::next_step(u64 offset, u64 bytes) const {
  return std::min({bytes, longest_copy, block_bytes_ - offset % block_bytes_});
}

/// WebGPU copies only whole words. Under the lock, nothing changes the rest of this one meanwhile.
void BlockMemory::write_within_word(u64 offset, std::span<const std::byte> from) {
  const u64 start = offset % block_bytes_ / 4 * 4;
  std::array<std::byte, 4> word{};
  context_.read(block_at(offset), start, word);
  std::ranges::copy(from, word.begin() + offset % 4);
  context_.write(block_at(offset), start, word);
}

}  // namespace variate::runtime::webgpu
