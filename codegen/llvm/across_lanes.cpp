// The members of ValueEmitter that look at several lanes at once.

#include "variate/codegen/llvm/operations.hpp"
#include "variate/codegen/llvm/values.hpp"

namespace variate::codegen::llvm {

using ir::Instruction;
using ir::Op;
using ir::ValueId;

Value ValueEmitter::subgroup_starts(int width) const {
  return vector_constant(int32.times(code_.lanes()),
                         [&](int lane) { return lane / width * width; });
}

Value ValueEmitter::shuffle(const Instruction& instruction, bool is_varying) {
  const int width = static_cast<int>(instruction.immediate);
  const Value words = columns(instruction.operands[0], true).front();
  const ValueId from = instruction.operands[1];
  if (!is_varying) {
    return code_.extract(words, code_.binary("and", natural(from), width - 1));
  }
  if (const std::vector<u64> fixed = lane_constants_.in_batch(from, width - 1); !fixed.empty()) {
    return code_.shuffle(words, poison(words.type), code_.lanes(), [&](int lane) {
      return lane / width * width + static_cast<int>(fixed[lane]);
    });
  }
  const Value slot = code_.slot(words.type);
  code_.store(words, slot);
  const Value lanes = code_.binary("and", columns(from, true).front(), width - 1);
  const Value sources = code_.binary("or", lanes, subgroup_starts(width));
  return memory_.look_up(slot, int32, 1, sources, code_.lanes() - 1).front();
}

Value ValueEmitter::ballot(const Instruction& instruction, const Mask& mask) {
  const int width = static_cast<int>(instruction.immediate);
  const Value votes = code_.within(mask, columns(instruction.operands[0], true).front());
  Value all = code_.resize(code_.lane_bits(votes), 32);
  if (width == code_.lanes()) {
    return all;
  }
  const Value own = code_.binary("lshr", code_.spread(all), subgroup_starts(width));
  return code_.binary("and", own, (u64{1} << width) - 1);
}

std::optional<Value> ValueEmitter::test_all_lanes(ValueId condition, bool wanted) {
  const Instruction& test = kernel_[condition];
  // One from before a barrier has been restored only if this phase uses it directly.
  if (values_[condition].columns.empty()) {
    return std::nullopt;
  }
  if (patterns_[condition].is_uniform()) {
    return wanted ? natural(condition) : code_.invert(natural(condition));
  }
  if (test.op == Op::bit_not) {
    return test_all_lanes(test.operands[0], !wanted);
  }
  if (test.op == Op::bit_and || test.op == Op::bit_or) {
    const std::optional<Value> a = test_all_lanes(test.operands[0], wanted);
    const std::optional<Value> b = test_all_lanes(test.operands[1], wanted);
    const bool needs_both = (test.op == Op::bit_and) == wanted;
    return a && b ? std::optional(code_.binary(needs_both ? "and" : "or", *a, *b)) : std::nullopt;
  }
  const bool orders =
      test.op == Op::lt || test.op == Op::le || test.op == Op::gt || test.op == Op::ge;
  return orders ? test_ends(test, wanted) : std::nullopt;
}

/// Lanes that rise without wrapping all compare with a uniform bound as the first and the last do.
std::optional<Value> ValueEmitter::test_ends(const Instruction& comparison, bool wanted) {
  constexpr u64 longest_stride = 1 << 16;
  const DType dtype = kernel_[comparison.operands[0]].type.scalar;
  const std::size_t moving = patterns_[comparison.operands[0]].is_uniform() ? 1 : 0;
  const Pattern& pattern = patterns_[comparison.operands[moving]];
  Columns first;
  for (const ValueId operand : comparison.operands) {
    first.insert(first.end(), values_[operand].columns.begin(), values_[operand].columns.end());
  }
  if (first.size() != 2 || size_of(dtype) < 4 || pattern.is_varying ||
      pattern.stride > longest_stride || !patterns_[comparison.operands[1 - moving]].is_uniform()) {
    return std::nullopt;
  }
  Columns last = first;
  last[moving] = code_.binary("add", first[moving], pattern.stride * (code_.lanes() - 1));
  Value holds =
      scalar_operation(code_, Op::lt, DType::boolean, dtype, {first[moving], last[moving]});
  // The order gives the other end for nothing.
  const bool is_below = (comparison.op == Op::lt || comparison.op == Op::le) == (moving == 0);
  const Value end = scalar_operation(code_, comparison.op, DType::boolean, dtype,
                                     is_below == wanted ? last : first);
  return code_.binary("and", holds, wanted ? end : code_.invert(end));
}

}  // namespace variate::codegen::llvm
