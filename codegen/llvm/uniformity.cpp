#include "variate/codegen/llvm/uniformity.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "variate/ir/core/bits.hpp"

namespace variate::codegen::llvm {
namespace {

using ir::Instruction;
using ir::Op;
using ir::ValueId;
using ir::varying;

Pattern affine(DType dtype, u64 stride, int zeros) {
  return {.stride = stride & ir::all_ones(dtype), .zeros = std::min(zeros, bits_of(dtype))};
}

/// The transfer function for the operations that keep a value affine, or that say something about
/// its low bits.
class AffineRules {
 public:
  AffineRules(const ir::Function& kernel, int lanes, std::span<const Pattern> patterns)
      : kernel_(kernel), lanes_(lanes), patterns_(patterns) {}

  std::optional<Pattern> pattern_of(const Instruction& instruction) const {
    const Op op = instruction.op;
    const DType dtype = instruction.type.scalar;
    if (op == Op::constant) {
      return affine(dtype, 0, std::countr_zero(instruction.immediate));
    }
    if (op == Op::local_index) {
      return affine(dtype, 1, std::countr_zero(unsigned(lanes_)));
    }
    if (ir::info(op).kind == ir::OpKind::subgroup) {
      const bool fills_batch = instruction.immediate == static_cast<u64>(lanes_);
      const bool is_same = op == Op::ballot || operand(instruction, 1).is_uniform();
      return fills_batch && is_same ? Pattern{} : varying;
    }
    const auto is_varying = [&](ValueId id) { return patterns_[id].is_varying; };
    if (!ir::is_scalar_operation(op) || !is_integer(dtype) ||
        std::ranges::any_of(instruction.operands, is_varying)) {
      return std::nullopt;
    }
    if (op == Op::add || op == Op::sub || op == Op::neg) {
      return sum_pattern(instruction);
    }
    if (op == Op::mul || op == Op::bit_and) {
      return op == Op::mul ? product_pattern(instruction) : mask_pattern(instruction);
    }
    if (op == Op::div || op == Op::rem) {
      return division_pattern(instruction);
    }
    if (op == Op::shl || op == Op::shr) {
      return shift_pattern(instruction);
    }
    return op == Op::convert || op == Op::bit_cast ? conversion_pattern(instruction) : std::nullopt;
  }

 private:
  const Pattern& operand(const Instruction& instruction, int k) const {
    return patterns_[instruction.operands[k]];
  }

  std::optional<u64> constant(const Instruction& instruction, int k) const {
    return kernel_.constant_bits(instruction.operands[k]);
  }

  Pattern sum_pattern(const Instruction& sum) const {
    const Pattern& a = operand(sum, 0);
    const Pattern& b = patterns_[sum.operands.back()];
    const u64 stride =
        (sum.op == Op::neg ? 0 : a.stride) + (sum.op == Op::add ? b.stride : -b.stride);
    return affine(sum.type.scalar, stride, std::min(a.zeros, b.zeros));
  }

  Pattern product_pattern(const Instruction& product) const {
    const Pattern& a = operand(product, 0);
    const Pattern& b = operand(product, 1);
    if ((a.stride != 0 && !constant(product, 1)) || (b.stride != 0 && !constant(product, 0))) {
      return varying;
    }
    const u64 stride =
        a.stride * constant(product, 1).value_or(0) + b.stride * constant(product, 0).value_or(0);
    return affine(product.type.scalar, stride, a.zeros + b.zeros);
  }

  /// Lanes that lie between the same two multiples of the divisor share a quotient. This is what
  /// makes the rows of a two-dimensional workgroup contiguous.
  std::optional<Pattern> division_pattern(const Instruction& division) const {
    const DType dtype = division.type.scalar;
    const Pattern& a = operand(division, 0);
    const u64 divisor = constant(division, 1).value_or(0);
    const int twos = std::countr_zero(divisor);
    if (a.is_uniform() || divisor == 0 || is_signed(dtype) || !differs_only_below(a, twos)) {
      return std::nullopt;
    }
    return division.op == Op::div ? Pattern{} : affine(dtype, a.stride, std::min(a.zeros, twos));
  }

  /// A remainder by a power of two comes here, as a constant mask.
  Pattern mask_pattern(const Instruction& mask) const {
    const Pattern& a = operand(mask, 0);
    const Pattern& b = operand(mask, 1);
    const bool keeps_differences =
        b.is_uniform() && differs_only_below(a, std::countr_one(constant(mask, 1).value_or(0)));
    return keeps_differences ? affine(mask.type.scalar, a.stride, std::max(a.zeros, b.zeros))
                             : varying;
  }

  std::optional<Pattern> shift_pattern(const Instruction& shift) const {
    const std::optional<u64> bits = constant(shift, 1);
    if (!bits) {
      return std::nullopt;
    }
    const DType dtype = shift.type.scalar;
    const Pattern& a = operand(shift, 0);
    const int count = static_cast<int>(*bits % bits_of(dtype));
    if (shift.op == Op::shl) {
      return affine(dtype, a.stride << count, a.zeros + count);
    }
    return differs_only_below(a, count) ? affine(dtype, 0, std::max(a.zeros - count, 0)) : varying;
  }

  std::optional<Pattern> conversion_pattern(const Instruction& conversion) const {
    const DType from = kernel_[conversion.operands[0]].type.scalar;
    const DType to = conversion.type.scalar;
    if (!is_integer(from)) {
      return std::nullopt;
    }
    // A narrow value that wraps between two lanes is not affine once it is widened.
    const Pattern& a = operand(conversion, 0);
    const int value_bits = bits_of(from) - (is_signed(from) ? 1 : 0);
    const bool stays_affine = bits_of(to) <= bits_of(from) || differs_only_below(a, value_bits);
    return stays_affine ? affine(to, a.stride, a.zeros) : varying;
  }

  /// Whether all lanes agree in every bit from `bit` up.
  bool differs_only_below(const Pattern& pattern, int bit) const {
    const u64 room = (u64{1} << std::min({pattern.zeros, bit, 63})) - 1;
    return pattern.stride <= room / (lanes_ - 1);
  }

  const ir::Function& kernel_;
  int lanes_;
  std::span<const Pattern> patterns_;
};

}  // namespace

ir::Divergence analyse_uniformity(const ir::Function& kernel, int lanes) {
  const auto refine = [&](ValueId id, std::span<const Pattern> patterns) {
    return AffineRules(kernel, lanes, patterns).pattern_of(kernel[id]);
  };
  // Lanes run in lockstep, so the counter of a divergent loop can stay a scalar.
  return ir::analyse_divergence(kernel, {.refine = refine, .ignores_departed_lanes = true});
}

}  // namespace variate::codegen::llvm
