#include "variate/codegen/llvm/uniformity.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "variate/ir/core/bits.hpp"

namespace variate::codegen::llvm {
namespace {

using ir::Instruction;
using ir::Op;
using ir::ValueId;

constexpr Pattern varying{.is_varying = true};

Pattern affine(DType dtype, u64 stride, int zeros) {
  return {.stride = stride & ir::all_ones(dtype), .zeros = std::min(zeros, bits_of(dtype))};
}

Pattern join(const Pattern& a, const Pattern& b) {
  if (a.is_varying || b.is_varying || a.stride != b.stride) {
    return varying;
  }
  return {.stride = a.stride, .zeros = std::min(a.zeros, b.zeros)};
}

/// Starts from the hope that all is uniform, and walks the kernel until no local or loop changes.
class Analysis {
 public:
  Analysis(const ir::Function& kernel, int lanes)
      : kernel_(kernel),
        lanes_(lanes),
        result_{std::vector<Pattern>(kernel.instructions.size()),
                std::vector<bool>(kernel.instructions.size())},
        last_reads_(kernel.instructions.size()) {
    for (ValueId id = 0; id < kernel.instructions.size(); ++id) {
      if (kernel[id].op == Op::read) {
        last_reads_[kernel[id].operands[0]] = id;
      }
    }
  }

  Uniformity run() {
    visit(kernel_.body);
    is_first_walk_ = false;
    while (std::exchange(changed_, false)) {
      visit(kernel_.body);
    }
    return std::move(result_);
  }

 private:
  const Pattern& operand(const Instruction& instruction, int k) const {
    return result_.patterns[instruction.operands[k]];
  }

  std::optional<u64> constant(const Instruction& instruction, int k) const {
    const Instruction& source = kernel_[instruction.operands[k]];
    return source.op == Op::constant ? std::optional(source.immediate) : std::nullopt;
  }

  void visit(const ir::Region& region) {
    for (const ValueId id : region) {
      const Instruction& instruction = kernel_[id];
      switch (instruction.op) {
        case Op::local: visit_local(id); break;
        case Op::write: visit_write(instruction); break;
        case Op::break_: visit_break(id); break;
        case Op::store:
        case Op::store_shared:
        case Op::barrier: break;
        case Op::if_:
        case Op::loop:
          enclosing_.push_back(id);
          std::ranges::for_each(instruction.regions,
                                [&](const ir::Region& inner) { visit(inner); });
          enclosing_.pop_back();
          break;
        default: result_.patterns[id] = pattern_of(instruction);
      }
    }
  }

  void visit_local(ValueId local) {
    if (is_first_walk_) {
      result_.patterns[local] = operand(kernel_[local], 0);
    } else {
      admit(local, operand(kernel_[local], 0));
    }
  }

  void visit_write(const Instruction& write) {
    const ValueId local = write.operands[0];
    admit(local, some_reader_may_miss_write(local) ? varying : operand(write, 1));
  }

  void admit(ValueId local, const Pattern& value) {
    const Pattern joined = join(result_.patterns[local], value);
    changed_ |= std::exchange(result_.patterns[local], joined) != joined;
  }

  bool is_divergent_if(ValueId id) const {
    return kernel_[id].op == Op::if_ && !operand(kernel_[id], 0).is_uniform();
  }

  /// Ids follow the order of the code, so greater ones are inside the local's scope.
  bool some_reader_may_miss_write(ValueId local) const {
    bool is_outermost_loop = true;
    for (const ValueId id : enclosing_) {
      if (id > local && is_divergent_if(id)) {
        return true;
      }
      if (id > local && kernel_[id].op == Op::loop) {
        // Lanes that have left may lag behind if they never look again: a counter stays a scalar.
        const bool lag_is_unseen = is_outermost_loop && last_reads_[local] <= last_id_within(id);
        if (result_.drops_lanes[id] && !lag_is_unseen) {
          return true;
        }
        is_outermost_loop = false;
      }
    }
    return false;
  }

  ValueId last_id_within(ValueId id) const {
    ValueId last = id;
    for (const ir::Region& region : kernel_[id].regions) {
      last = region.empty() ? last : last_id_within(region.back());
    }
    return last;
  }

  void visit_break(ValueId id) {
    auto loop = enclosing_.end() - 1;
    while (kernel_[*loop].op != Op::loop) {
      --loop;
    }
    const std::span path(loop, enclosing_.end());
    if (!result_.drops_lanes[id] &&
        std::ranges::any_of(path, [&](ValueId outer) { return is_divergent_if(outer); })) {
      changed_ = true;
      result_.drops_lanes[id] = true;
      for (const ValueId outer : path) {
        result_.drops_lanes[outer] = true;
      }
    }
  }

  Pattern pattern_of(const Instruction& instruction) const {
    const DType dtype = instruction.type.scalar;
    switch (instruction.op) {
      case Op::constant: return affine(dtype, 0, std::countr_zero(instruction.immediate));
      case Op::local_index: return affine(dtype, 1, std::countr_zero(unsigned(lanes_)));
      case Op::read: return operand(instruction, 0);
      case Op::atomic:
      case Op::atomic_shared: return varying;
      default: break;
    }
    const auto any_operand = [&](auto has_property) {
      return std::ranges::any_of(instruction.operands,
                                 [&](ValueId id) { return has_property(result_.patterns[id]); });
    };
    if (any_operand([](const Pattern& pattern) { return pattern.is_varying; })) {
      return varying;
    }
    if (const std::optional<Pattern> pattern = integer_pattern(instruction)) {
      return *pattern;
    }
    return any_operand([](const Pattern& pattern) { return pattern.stride != 0; }) ? varying
                                                                                   : Pattern{};
  }

  /// For the operations that keep a value affine, or say something of its low bits.
  std::optional<Pattern> integer_pattern(const Instruction& instruction) const {
    const DType dtype = instruction.type.scalar;
    if (!ir::is_scalar_operation(instruction.op) || !is_integer(dtype)) {
      return std::nullopt;
    }
    const Pattern& a = operand(instruction, 0);
    const Pattern& b = result_.patterns[instruction.operands.back()];
    switch (instruction.op) {
      case Op::add: return affine(dtype, a.stride + b.stride, std::min(a.zeros, b.zeros));
      case Op::sub: return affine(dtype, a.stride - b.stride, std::min(a.zeros, b.zeros));
      case Op::neg: return affine(dtype, -a.stride, a.zeros);
      case Op::mul: return product_pattern(instruction);
      case Op::div:
      case Op::rem: return division_pattern(instruction);
      case Op::shl:
      case Op::shr: return shift_pattern(instruction);
      case Op::convert:
      case Op::bit_cast: return conversion_pattern(instruction);
      case Op::bit_and: return mask_pattern(instruction);
      default: return std::nullopt;
    }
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
  Uniformity result_;
  std::vector<ValueId> last_reads_;
  /// The ifs and loops around the present instruction, outermost first.
  std::vector<ValueId> enclosing_;
  bool is_first_walk_ = true;
  bool changed_ = false;
};

}  // namespace

Uniformity analyse_uniformity(const ir::Function& kernel, int lanes) {
  return Analysis(kernel, lanes).run();
}

}  // namespace variate::codegen::llvm
