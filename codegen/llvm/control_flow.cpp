#include "variate/codegen/llvm/control_flow.hpp"

#include <algorithm>

namespace variate::codegen::llvm {
namespace {

using ir::Instruction;
using ir::Op;
using ir::ValueId;

/// Running this many instructions under an empty mask costs less than a mispredicted branch.
constexpr std::size_t longest_unguarded_region = 8;

/// A branch up to this long may be emitted twice, with and without a mask.
constexpr std::size_t longest_copied_region = 600;

/// The control-flow context of the code being emitted.
struct Scope {
  Mask mask;
  /// Where to go when breaks have emptied the mask: past the innermost masked branch or loop.
  std::string when_idle;
  /// The label after the innermost loop.
  std::string loop_exit;
  /// The slot for the lanes that are still in that loop, if it is divergent.
  Value looping;
};

class ControlFlow {
 public:
  ControlFlow(LaneBuilder& code, ValueEmitter& values, const ir::Function& kernel,
              const ir::Divergence& divergence)
      : code_(code), values_(values), kernel_(kernel), divergence_(divergence) {}

  void emit_region(std::span<const ValueId> region, Scope scope) {
    for (const ValueId id : region) {
      code_.limit_block_length();
      code_.attribute_to(kernel_[id].where);
      if (kernel_[id].op == Op::if_) {
        emit_if(id, scope);
        if (divergence_.drops_lanes[id]) {
          drop_departed_lanes(scope);
        }
      } else if (kernel_[id].op == Op::loop) {
        emit_loop(id, scope);
      } else if (kernel_[id].op == Op::break_) {
        emit_break(id, scope);
      } else {
        values_.emit(id, scope.mask);
      }
      code_.attribute_to({});
    }
  }

 private:
  void emit_if(ValueId id, const Scope& scope) {
    const Instruction& branch = kernel_[id];
    const Value condition = values_.natural(branch.operands[0]);
    const auto emit_side = [&](int side) { emit_region(branch.regions[side], scope); };
    if (!condition.type.is_vector()) {
      code_.if_else(condition, [&] { emit_side(0); }, [&] { emit_side(1); });
      return;
    }
    const auto emit_both = [&] {
      emit_masked(branch.regions[0], condition, scope);
      emit_masked(branch.regions[1], code_.invert(condition), scope);
    };
    // A guard against the end of an array holds for every lane in all batches but the last.
    const bool is_guard = !scope.mask && !divergence_.drops_lanes[id] && gains_by_copy(id);
    if (const auto all =
            is_guard ? values_.test_all_lanes(branch.operands[0], true) : std::nullopt) {
      code_.if_else(*all, [&] { emit_side(0); }, emit_both);
    } else {
      emit_both();
    }
  }

  /// Whether the first side of a branch is short, and uses a buffer. Ids follow the code's order.
  bool gains_by_copy(ValueId branch) const {
    ValueId last = branch;
    for (const ir::Region* region = kernel_[branch].regions.data(); !region->empty();) {
      last = region->back();
      const std::vector<ir::Region>& nested = kernel_[last].regions;
      if (nested.empty()) {
        break;
      }
      region = nested.back().empty() ? &nested.front() : &nested.back();
    }
    const std::span inside = std::span(kernel_.instructions).subspan(branch + 1, last - branch);
    return inside.size() <= longest_copied_region &&
           std::ranges::any_of(inside, ir::uses_buffer, &Instruction::op);
  }

  void emit_masked(const ir::Region& region, const Value& condition, Scope scope) {
    scope.mask = code_.within(scope.mask, condition);
    if (may_run_for_no_lane(region)) {
      emit_region(region, scope);
      return;
    }
    scope.when_idle = code_.label("endif");
    code_.require(code_.any(*scope.mask), scope.when_idle);
    emit_region(region, scope);
    code_.begin(scope.when_idle);
  }

  bool may_run_for_no_lane(const ir::Region& region) const {
    const auto is_harmless = [&](ValueId id) {
      const Op op = kernel_[id].op;
      const bool loads = ir::info(op).kind == ir::OpKind::load || op == Op::lookup;
      return !loads && !ir::has_side_effect(op) && kernel_[id].regions.empty();
    };
    return region.size() <= longest_unguarded_region && std::ranges::all_of(region, is_harmless);
  }

  void emit_loop(ValueId loop, Scope scope) {
    const bool is_masked = divergence_.drops_lanes[loop];
    const std::string top = code_.label("loop");
    scope.loop_exit = code_.label("endloop");
    scope.when_idle = scope.loop_exit;
    if (is_masked) {
      scope.looping = code_.slot(mask_type());
      code_.store(scope.mask.value_or(constant(mask_type(), ~u64{0})), scope.looping);
    }
    code_.begin(top);
    if (is_masked) {
      scope.mask = code_.load(mask_type(), scope.looping);
    }
    emit_region(kernel_[loop].regions[0], scope);
    code_.jump(top);
    code_.begin(scope.loop_exit);
  }

  void emit_break(ValueId id, const Scope& scope) {
    if (!divergence_.drops_lanes[id]) {
      code_.jump(scope.loop_exit);
      return;
    }
    const Value looping = code_.load(mask_type(), scope.looping);
    code_.store(code_.binary("and", looping, code_.invert(*scope.mask)), scope.looping);
  }

  void drop_departed_lanes(Scope& scope) {
    const Value looping = code_.load(mask_type(), scope.looping);
    const bool has_all_looping_lanes = scope.when_idle == scope.loop_exit;
    scope.mask = has_all_looping_lanes ? looping : code_.within(scope.mask, looping);
    code_.require(code_.any(*scope.mask), scope.when_idle);
  }

  Type mask_type() const { return code_.register_type(DType::boolean, code_.lanes()); }

  LaneBuilder& code_;
  ValueEmitter& values_;
  const ir::Function& kernel_;
  const ir::Divergence& divergence_;
};

}  // namespace

void emit_lanes(LaneBuilder& code, ValueEmitter& values, const ir::Function& kernel,
                const ir::Divergence& divergence, std::span<const ValueId> instructions,
                const Mask& mask, const std::string& on_break) {
  ControlFlow(code, values, kernel, divergence)
      .emit_region(instructions, {.mask = mask, .loop_exit = on_break});
}

}  // namespace variate::codegen::llvm
