#pragma once

#include <set>
#include <string>
#include <vector>

#include "variate/codegen/c_like/dialect.hpp"
#include "variate/ir/core/known_bits.hpp"

namespace variate::codegen {

/// The expressions of one function. It knows which values are written out where they are used, and
/// under which identifiers the others have been declared so far.
class Spelling {
 public:
  Spelling(const ir::Program& program, const ir::Function& function, const Scope& scope,
           const Dialect& dialect);

  bool is_inlined(ir::ValueId id) const { return inlined_[id]; }
  const std::string& hint(ir::ValueId id) const { return hints_[id]; }
  void declare(ir::ValueId id, const std::string& identifier) { identifiers_[id] = identifier; }

  /// The text for a use of the value: its name, or its inlined expression.
  Expression use(ir::ValueId id) const;
  Expression negation(ir::ValueId id) const;
  /// The expression that computes a value or starts a local, or the statement for an instruction
  /// with no result. Branches and loops are left to the caller.
  Expression spell(const ir::Instruction& instruction) const;

 private:
  using Operands = std::span<const Expression>;

  Expression operand(ir::ValueId id, ir::Op user) const;
  Array array_of(const ir::Instruction& access) const;
  Expression spell_mul(const ir::Instruction& mul, Operands factors) const;
  Expression spell_call(u64 number, Operands arguments) const;
  Expression literal(const ir::Instruction& constant, ir::Op user) const;
  DType operand_dtype(const ir::Instruction& instruction) const;
  std::size_t own_width(ir::ValueId id) const;

  const ir::Program& program_;
  const ir::Function& function_;
  const Scope& scope_;
  const Dialect& dialect_;
  std::set<std::vector<ir::ValueId>> mul_hi_operands_;
  std::vector<ir::KnownBits> known_;
  std::vector<std::string> hints_;
  std::vector<std::string> identifiers_;
  std::vector<bool> inlined_;
};

}  // namespace variate::codegen
