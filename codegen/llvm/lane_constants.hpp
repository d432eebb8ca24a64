#pragma once

#include <vector>

#include "variate/ir/core/program.hpp"

namespace variate::codegen::llvm {

/// Finds the integers and bools that depend only on the local index. They let a shuffle be a fixed
/// permutation, and a choice by lane a blend.
class LaneConstants {
 public:
  LaneConstants(const ir::Program& program, int lanes);

  /// A value's bits in each lane, under `mask`, if they are the same in every batch. Else nothing.
  std::vector<u64> in_batch(ir::ValueId id, u64 mask = ~u64{0}) const;

 private:
  std::size_t lanes_;
  /// For each value, its bits in each invocation, or nothing.
  std::vector<std::vector<u64>> bits_;
};

/// The width of the kernel's widest subgroup, or 0 if it uses none.
int widest_subgroup(const ir::Function& kernel);

}  // namespace variate::codegen::llvm
