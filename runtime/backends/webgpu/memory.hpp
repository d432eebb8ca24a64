#pragma once

#include <vector>

#include "variate/runtime/backends/webgpu/context.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime::webgpu {

/// The most bytes in one binding.
u64 binding_limit(const Limits& limits);
/// A power of two that one binding holds, and that divides a block.
u32 page_bytes(const Limits& limits);

/// Memory in one WebGPU buffer, or if none can be that large, in several blocks whose size is a
/// power of two.
class BlockMemory final : public Memory {
 public:
  BlockMemory(Context& context, u64 bytes, const Limits& limits);
  ~BlockMemory() override;

  void write(u64 offset, std::span<const std::byte> from) override;
  void read(u64 offset, std::span<std::byte> to) const override;
  u64 reach(u64 offset) const override { return page_bytes_ - offset % page_bytes_; }

  /// Whether one block holds all from `begin` up to `end`.
  bool is_contiguous(u64 begin, u64 end) const;
  /// The binding for a range that is contiguous.
  GroupEntry binding(u64 begin, u64 end) const;

 private:
  /// How many of `bytes` from `offset` on can be copied in one step.
  u64 next_step(u64 offset, u64 bytes) const;
  Handle block_at(u64 offset) const { return blocks_[offset / block_bytes_].get(); }
  void write_within_word(u64 offset, std::span<const std::byte> from);

  Context& context_;
  u64 page_bytes_;
  u64 block_bytes_;
  std::vector<Owned> blocks_;
};

}  // namespace variate::runtime::webgpu
