#include "variate/codegen/legalize/narrow_indices.hpp"

#include <algorithm>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/front/value.hpp"

namespace variate::codegen {
namespace {

using ir::Instruction;
using ir::Op;
using ir::ValueId;

bool is_wide(Type type) {
  return type == Type{DType::u64} || type == Type{DType::i64};
}

/// Beside each wide value it computes the low half, from its operands' low halves. Whichever of the
/// two goes unused is dead code.
class Narrower {
 public:
  Narrower(const ir::Function& kernel, const Narrowing& narrowing)
      : kernel_(kernel),
        indices_fit_(narrowing.indices_fit),
        known_(ir::known_bits(kernel, narrowing.leaves)),
        lows_(known_.size()) {}

  std::optional<AnyValue> replace(ValueId id, std::span<const AnyValue> values) {
    values_ = values;
    const Instruction& old = kernel_[id];
    if (ir::uses_buffer(old.op) && indices_fit_) {
      std::vector<AnyValue> operands = ir::operands_of(old, values);
      operands[0] = cast(DType::u64, low(old, 0));
      return ir::Builder::current(old.where).add(old, operands);
    }
    if (!ir::is_scalar_operation(old.op) && old.op != Op::select) {
      return std::nullopt;
    }
    if (!is_wide(old.type)) {
      return is_wide(kernel_[old.operands[0]].type) ? narrow_result(old) : std::nullopt;
    }
    lows_[id] = low_half_of(old);
    return lows_[id] && fits(id) ? std::optional(cast(old.type.scalar, *lows_[id])) : std::nullopt;
  }

 private:
  bool fits(ValueId id) const { return known_[id].at_most <= ~u32{0}; }
  bool operands_fit(const Instruction& old) const {
    return std::ranges::all_of(old.operands, [&](ValueId id) { return fits(id); });
  }

  AnyValue low(const Instruction& user, std::size_t k) const {
    const ValueId id = user.operands[k];
    return lows_[id] ? *lows_[id] : cast(DType::u32, values_[id]);
  }

  AnyValue on_lows(const Instruction& old) const {
    return old.operands.size() == 1 ? ir::apply(old.op, {low(old, 0)}, old.where)
                                    : ir::apply(old.op, {low(old, 0), low(old, 1)}, old.where);
  }

  std::optional<AnyValue> low_half_of(const Instruction& old) const {
    const Op op = old.op;
    if (op == Op::select) {
      return select(values_[old.operands[0]], low(old, 1), low(old, 2));
    }
    if (ir::info(op).kind == ir::OpKind::conversion) {
      const bool is_from_float = is_float(kernel_[old.operands[0]].type.scalar);
      return is_from_float ? std::nullopt : std::optional(low(old, 0));
    }
    const bool is_short_shift =
        (op == Op::shl || op == Op::shr) && known_[old.operands[1]].at_most < 32;
    const bool carries_only_up = op == Op::add || op == Op::sub || op == Op::mul || op == Op::neg ||
                                 ir::info(op).domain == ir::Domain::logical ||
                                 (op == Op::shl && is_short_shift);
    const bool never_grows = op == Op::div || op == Op::rem || op == Op::min || op == Op::max ||
                             (op == Op::shr && is_short_shift);
    return carries_only_up || (never_grows && operands_fit(old)) ? std::optional(on_lows(old))
                                                                 : std::nullopt;
  }

  /// For a comparison or a conversion of wide operands.
  std::optional<AnyValue> narrow_result(const Instruction& old) const {
    const DType to = old.type.scalar;
    if (old.op == Op::convert && (is_integer(to) || operands_fit(old))) {
      return cast(to, low(old, 0));
    }
    const bool compares = ir::info(old.op).kind == ir::OpKind::comparison;
    return compares && operands_fit(old) ? std::optional(on_lows(old)) : std::nullopt;
  }

  const ir::Function& kernel_;
  bool indices_fit_;
  std::vector<ir::KnownBits> known_;
  std::vector<std::optional<AnyValue>> lows_;
  std::span<const AnyValue> values_;
};

}  // namespace

ir::Program narrow_indices(const ir::Program& program, const Narrowing& narrowing) {
  Narrower narrower(program.kernel, narrowing);
  return ir::rewrite_kernel(program, [&](ValueId id, std::span<const AnyValue> values) {
    return narrower.replace(id, values);
  });
}

}  // namespace variate::codegen
