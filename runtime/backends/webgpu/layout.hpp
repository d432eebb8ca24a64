#pragma once

#include "variate/codegen/legalize/word_memory.hpp"
#include "variate/runtime/backends/webgpu/memory.hpp"

namespace variate::runtime::webgpu {

/// How one launch's buffers are bound.
///
/// WebGPU refuses a second binding of memory that is written, so buffers in such memory share one.
/// What no single binding can hold is bound as pages, between which the kernel chooses.
class Layout {
 public:
  Layout(const ir::Program& program, std::span<const Argument> arguments, const Limits& limits);

  /// It lists only the regions that are shared or paged, so most launches have the same placement.
  const codegen::Placement& placement() const { return placement_; }

  u32 word(const codegen::WordSource& source) const;
  /// For an empty buffer, the entry's `buffer` is null.
  GroupEntry binding(const codegen::WordSource& source) const;

 private:
  /// The bytes of the memory that are bound for a buffer.
  struct Window {
    u64 begin = 0;
    u64 end = 0;
    bool is_paged = false;
  };

  std::vector<std::size_t> sharers(const ir::Program& program, std::size_t parameter) const;
  void place(const std::vector<std::size_t>& parameters, const Limits& limits);

  std::span<const Argument> arguments_;
  std::vector<Window> windows_;
  codegen::Placement placement_;
};

}  // namespace variate::runtime::webgpu
