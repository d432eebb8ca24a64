#pragma once

#include <array>
#include <span>
#include <vector>

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// A flat list of steps for a kernel that computes one scalar from its scalar parameters, and
/// stores it in its last parameter. Where `interpret` checks a whole launch, this is quick enough
/// to run on every call of a function.
class Bytecode {
 public:
  explicit Bytecode(const Program& program);

  /// Takes and returns bits. `slots` is scratch memory, which grows as needed.
  u64 run(std::span<const u64> arguments, std::vector<u64>& slots) const;
  std::size_t size() const { return steps_.size(); }

 private:
  class Compiler;

  struct Step {
    enum class Kind : u8 { evaluate, select, copy, lookup, jump_unless };

    Kind kind;
    /// The slot to write, or the step to jump to.
    u32 target = 0;
    std::array<u32, 3> operands = {};
    Op op = Op::constant;
    DType result = DType::boolean;
    DType operand = DType::boolean;
  };

  std::vector<Step> steps_;
  /// The slots before a run: the arguments, a 0, the result, and then constants and temporaries.
  std::vector<u64> initial_;
  /// Each column of each table that is read.
  std::vector<std::vector<u64>> columns_;
  u32 result_;
};

}  // namespace variate::ir
