#include "variate/codegen/c_like/bounds.hpp"

#include <algorithm>

#include "variate/ir/core/bits.hpp"

namespace variate::codegen {
namespace {

using ir::Op;

constexpr u64 unknown = ~u64{0};

u64 bound_of(const ir::Function& function, const ir::Instruction& value,
             const std::vector<u64>& bounds) {
  const DType dtype = value.type.scalar;
  const auto bound = [&](int k) { return bounds[value.operands[k]]; };
  const auto is_constant = [&](int k) { return function[value.operands[k]].op == Op::constant; };
  switch (value.op) {
    case Op::constant: return value.immediate;
    case Op::bit_and: return std::min(bound(0), bound(1));
    case Op::select: return std::max(bound(1), bound(2));
    case Op::leading_zeros:
    case Op::popcount: return bits_of(dtype);
    default: break;
  }
  if (!is_unsigned(dtype)) {
    return unknown;
  }
  switch (value.op) {
    case Op::min: return std::min(bound(0), bound(1));
    case Op::shr: return is_constant(1) ? bound(0) >> (bound(1) % bits_of(dtype)) : bound(0);
    case Op::rem: return std::min(bound(0), bound(1) - 1);
    case Op::sub: return is_constant(0) && bound(1) <= bound(0) ? bound(0) : unknown;
    case Op::convert:
      return is_unsigned(function[value.operands[0]].type.scalar) ? bound(0) : unknown;
    default: return unknown;
  }
}

}  // namespace

std::vector<u64> upper_bounds(const ir::Function& function) {
  std::vector<u64> bounds;
  bounds.reserve(function.instructions.size());
  for (const ir::Instruction& value : function.instructions) {
    bounds.push_back(std::min(bound_of(function, value, bounds), ir::all_ones(value.type.scalar)));
  }
  return bounds;
}

}  // namespace variate::codegen
