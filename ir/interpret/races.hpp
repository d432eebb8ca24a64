#pragma once

#include <vector>

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// Finds two invocations that use one element with no barrier between them, where one of them
/// changes it. It watches shared arrays, and the InOut buffers that no atomic touches.
class RaceDetector {
 public:
  explicit RaceDetector(const Program& program);

  void begin_workgroup(u64 index);
  void enter(u32 invocation) { invocation_ = invocation; }
  void pass_barrier() { ++interval_; }

  /// Both throw a KernelError with the lines of the two accesses. A store that leaves the element
  /// as it was is no race.
  void note_read(const Instruction& access, u64 index);
  void note_change(const Instruction& access, u64 index);

 private:
  struct Use {
    const Instruction* access = nullptr;
    u64 interval = 0;
    u32 workgroup = 0;
    u32 invocation = 0;
  };

  struct History {
    Use read;
    Use change;
  };

  /// Null for an array that is not watched.
  History* history_of(const Instruction& access, u64 index);
  bool is_concurrent(const Use& earlier) const;
  void check(const Instruction& access, u64 index, const Use& earlier) const;

  const Program& program_;
  std::vector<std::vector<History>> shared_;
  std::vector<std::vector<History>> buffers_;
  std::vector<bool> is_watched_;
  /// Counts the intervals between barriers.
  u64 interval_ = 0;
  u32 workgroup_ = 0;
  u32 invocation_ = 0;
};

}  // namespace variate::ir
