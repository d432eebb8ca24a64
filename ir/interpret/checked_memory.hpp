#pragma once

#include "variate/ir/interpret/interpret.hpp"
#include "variate/ir/interpret/races.hpp"

namespace variate::ir {

/// The interpreter's buffers and shared arrays. `access` names the array, and the C++ line to
/// blame. An element is given as the access's index and an offset from it.
class CheckedMemory {
 public:
  CheckedMemory(const Program& program, std::span<const Binding> bindings);

  void begin_workgroup(u64 index);
  RaceDetector& races() { return races_; }

  u64 load(const Instruction& access, u64 index, int offset);
  void store(const Instruction& access, u64 index, int offset, u64 bits);
  /// Returns the old value.
  u64 update(const Instruction& atomic, u64 index, u64 value, u64 expected);

 private:
  std::span<std::byte> in_buffer(const Instruction& access, u64 index, int offset) const;
  std::optional<u64>& in_shared(const Instruction& access, u64 index);

  const Program& program_;
  std::span<const Binding> bindings_;
  std::vector<std::vector<std::optional<u64>>> shared_;
  RaceDetector races_;
};

}  // namespace variate::ir
