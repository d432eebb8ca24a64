#include "variate/codegen/llvm/lane_constants.hpp"

#include <algorithm>
#include <numeric>

#include "variate/ir/core/evaluate.hpp"
#include "variate/ir/support/round_up.hpp"

namespace variate::codegen::llvm {

LaneConstants::LaneConstants(const ir::Program& program, int lanes)
    : lanes_(lanes), bits_(program.kernel.instructions.size()) {
  const ir::Function& kernel = program.kernel;
  if (widest_subgroup(kernel) == 0) {
    return;
  }
  const std::size_t size = round_up(program.workgroup_size, lanes);
  const auto is_known = [&](ir::ValueId id) { return !bits_[id].empty(); };
  for (ir::ValueId id = 0; id < bits_.size(); ++id) {
    const ir::Instruction& value = kernel[id];
    std::vector<u64>& bits = bits_[id];
    if (is_float(value.type.scalar)) {
      continue;
    }
    if (value.op == ir::Op::constant) {
      bits.assign(size, value.immediate);
    } else if (value.op == ir::Op::local_index) {
      bits.resize(size);
      std::iota(bits.begin(), bits.end(), 0);
    } else if (ir::is_scalar_operation(value.op) && std::ranges::all_of(value.operands, is_known)) {
      const DType from = kernel[value.operands[0]].type.scalar;
      bits.resize(size);
      for (std::size_t k = 0; k < size; ++k) {
        bits[k] = ir::evaluate(value.op, value.type.scalar, from,
                               {bits_[value.operands.front()][k], bits_[value.operands.back()][k]});
      }
    }
  }
}

std::vector<u64> LaneConstants::in_batch(ir::ValueId id, u64 mask) const {
  std::vector<u64> bits = bits_[id];
  for (std::size_t k = 0; k < bits.size(); ++k) {
    bits[k] &= mask;
    if (bits[k] != bits[k % lanes_]) {
      return {};
    }
  }
  bits.resize(std::min(bits.size(), lanes_));
  return bits;
}

int widest_subgroup(const ir::Function& kernel) {
  u64 widest = 0;
  for (const ir::Instruction& each : kernel.instructions) {
    if (ir::info(each.op).kind == ir::OpKind::subgroup) {
      widest = std::max(widest, each.immediate);
    }
  }
  return static_cast<int>(widest);
}

}  // namespace variate::codegen::llvm
