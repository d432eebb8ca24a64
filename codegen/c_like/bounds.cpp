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
  const Op op = value.op;
  if (op == Op::constant) {
    return value.immediate;
  }
  if (op == Op::bit_and || (op == Op::min && is_unsigned(dtype))) {
    return std::min(bound(0), bound(1));
  }
  if (op == Op::select) {
    return std::max(bound(1), bound(2));
  }
  if (op == Op::leading_zeros || op == Op::popcount) {
    return bits_of(dtype);
  }
  if (!is_unsigned(dtype)) {
    return unknown;
  }
  if (op == Op::shr) {
    return is_constant(1) ? bound(0) >> (bound(1) % bits_of(dtype)) : bound(0);
  }
  if (op == Op::rem) {
    return std::min(bound(0), bound(1) - 1);
  }
  const bool cannot_grow =
      (op == Op::sub && is_constant(0) && bound(1) <= bound(0)) ||
      (op == Op::convert && is_unsigned(function[value.operands[0]].type.scalar));
  return cannot_grow ? bound(0) : unknown;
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
