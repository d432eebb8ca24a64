#include "variate/ir/core/known_bits.hpp"

#include <algorithm>
#include <bit>

#include "variate/ir/core/bits.hpp"

namespace variate::ir {
namespace {

constexpr u64 unknown = ~u64{0};

class Transfer {
 public:
  Transfer(const Function& function, const Instruction& value, const std::vector<KnownBits>& known)
      : function_(function), value_(value), known_(known), op_(value.op) {}

  u64 at_most() const {
    const DType dtype = value_.type.scalar;
    if (op_ == Op::bit_and || (op_ == Op::min && is_unsigned(dtype))) {
      return std::min(bound(0), bound(1));
    }
    if (op_ == Op::select) {
      return std::max(bound(1), bound(2));
    }
    if (op_ == Op::leading_zeros || op_ == Op::popcount) {
      return bits_of(dtype);
    }
    return is_unsigned(dtype) ? unsigned_bound() : unknown;
  }

  int zeros() const {
    if (op_ == Op::add || op_ == Op::sub || op_ == Op::min || op_ == Op::max || op_ == Op::bit_or ||
        op_ == Op::bit_xor) {
      return std::min(low(0), low(1));
    }
    if (op_ == Op::mul || op_ == Op::bit_and) {
      return op_ == Op::mul ? low(0) + low(1) : std::max(low(0), low(1));
    }
    if (op_ == Op::shl) {
      return low(0) + shift_count().value_or(0);
    }
    if (op_ == Op::select) {
      return std::min(low(1), low(2));
    }
    const bool keeps_bits = op_ == Op::neg || op_ == Op::read || op_ == Op::local ||
                            info(op_).kind == OpKind::conversion;
    return keeps_bits ? low(0) : 0;
  }

 private:
  u64 bound(int k) const { return known_[value_.operands[k]].at_most; }
  int low(int k) const { return known_[value_.operands[k]].zeros; }
  bool is_constant(int k) const { return function_[value_.operands[k]].op == Op::constant; }

  std::optional<int> shift_count() const {
    return is_constant(1) ? std::optional(static_cast<int>(bound(1) % bits_of(value_.type.scalar)))
                          : std::nullopt;
  }

  /// A bound beyond the dtype means that the result may wrap, and the caller caps it.
  u64 unsigned_bound() const {
    if (op_ == Op::add) {
      return bound(0) > unknown - bound(1) ? unknown : bound(0) + bound(1);
    }
    if (op_ == Op::mul) {
      return bound(1) != 0 && bound(0) > unknown / bound(1) ? unknown : bound(0) * bound(1);
    }
    if (op_ == Op::shr) {
      return bound(0) >> shift_count().value_or(0);
    }
    if (op_ == Op::div) {
      return is_constant(1) ? bound(0) / std::max<u64>(bound(1), 1) : bound(0);
    }
    if (op_ == Op::rem || op_ == Op::max) {
      return op_ == Op::rem ? std::min(bound(0), bound(1) - 1) : std::max(bound(0), bound(1));
    }
    const bool cannot_grow =
        (op_ == Op::sub && is_constant(0) && bound(1) <= bound(0)) ||
        (op_ == Op::convert && is_unsigned(function_[value_.operands[0]].type.scalar));
    return cannot_grow ? bound(0) : unknown;
  }

  const Function& function_;
  const Instruction& value_;
  const std::vector<KnownBits>& known_;
  Op op_;
};

KnownBits of_value(const Function& function, const Instruction& value,
                   const std::vector<KnownBits>& known, const KnownLeaves& leaves) {
  KnownBits bits;
  if (value.op == Op::constant) {
    bits = {value.immediate, std::countr_zero(value.immediate)};
  } else if (!is_leaf(value.op)) {
    const Transfer transfer(function, value, known);
    bits = {transfer.at_most(), transfer.zeros()};
  } else if (leaves) {
    bits = leaves(value);
  }
  const DType dtype = value.type.scalar;
  return {std::min(bits.at_most, all_ones(dtype)),
          is_integer(dtype) ? std::min(bits.zeros, bits_of(dtype)) : 0};
}

}  // namespace

std::vector<KnownBits> known_bits(const Function& function, const KnownLeaves& leaves) {
  std::vector<KnownBits> known(function.instructions.size());
  // A local has the zeros of its first value, until a write shows that it has fewer.
  std::vector<int> written_zeros(known.size(), 64);
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (ValueId id = 0; id < known.size(); ++id) {
      const Instruction& value = function[id];
      known[id] = of_value(function, value, known, leaves);
      known[id].zeros = std::min(known[id].zeros, written_zeros[id]);
      if (value.op == Op::write &&
          known[value.operands[1]].zeros < known[value.operands[0]].zeros) {
        const ValueId local = value.operands[0];
        known[local].zeros = written_zeros[local] = known[value.operands[1]].zeros;
        has_changed = true;
      }
    }
  }
  return known;
}

}  // namespace variate::ir
