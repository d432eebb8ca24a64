#include "variate/codegen/llvm/workgroup.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/codegen/llvm/control_flow.hpp"
#include "variate/codegen/llvm/kept_values.hpp"
#include "variate/ir/core/barriers.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::codegen::llvm {
namespace {

using ir::Op;
using ir::ValueId;
using Phase = std::span<const ValueId>;

/// An eighth of a thread's usual stack, and four times the registers that a GPU has for the job.
constexpr u64 max_kept_bytes = 1 << 20;

/// What the instructions of a phase do to values and locals, its own included.
struct Uses {
  std::set<ValueId> used;
  std::set<ValueId> written;

  void add(const ir::Function& kernel, Phase instructions) {
    for (const ValueId id : instructions) {
      used.insert(kernel[id].operands.begin(), kernel[id].operands.end());
      if (kernel[id].op == Op::write) {
        written.insert(kernel[id].operands[0]);
      }
      for (const ir::Region& nested : kernel[id].regions) {
        add(kernel, nested);
      }
    }
  }
};

/// Ids follow the order of the code, so comparing two tells which comes first.
class WorkgroupEmitter {
 public:
  WorkgroupEmitter(LaneBuilder& code, ValueEmitter& values, const ir::Program& program,
                   const ir::Divergence& divergence, Value workgroup)
      : code_(code),
        values_(values),
        kernel_(program.kernel),
        divergence_(divergence),
        workgroup_(std::move(workgroup)),
        size_(program.workgroup_size),
        synchronizes_(ir::find_barriers(kernel_)),
        last_uses_(kernel_.instructions.size()),
        kept_(code, values, size_) {
    for (ValueId id = 0; id < last_uses_.size(); ++id) {
      for (const ValueId operand : kernel_[id].operands) {
        last_uses_[operand] = id;
      }
    }
  }

  /// `loop_exit` is the label after the innermost loop, if there is one.
  void emit_together(const ir::Region& region, const std::string& loop_exit) {
    auto begin = region.begin();
    while (true) {
      const auto end =
          std::find_if(begin, region.end(), [&](ValueId id) { return synchronizes_[id]; });
      const ValueId next = end == region.end() ? ~ValueId{0} : *end;
      if (begin != end) {
        emit_phase({begin, end}, next, loop_exit);
      }
      release_dead({region.begin(), end}, next);
      if (end == region.end()) {
        return;
      }
      emit_synchronizing(kernel_[next], loop_exit);
      begin = end + 1;
    }
  }

  u64 kept_bytes() const { return kept_.bytes(); }

 private:
  void emit_synchronizing(const ir::Instruction& statement, const std::string& loop_exit) {
    if (statement.op == Op::if_) {
      kept_.restore(statement.operands[0], constant(int32, 0));
      code_.if_else(
          values_.natural(statement.operands[0]),
          [&] { emit_together(statement.regions[0], loop_exit); },
          [&] { emit_together(statement.regions[1], loop_exit); });
    } else if (statement.op == Op::loop) {
      const std::string top = code_.label("loop");
      const std::string exit = code_.label("endloop");
      code_.begin(top);
      emit_together(statement.regions[0], exit);
      code_.jump(top);
      code_.begin(exit);
    }
  }

  /// `next` is the instruction after the phase.
  void emit_phase(Phase phase, ValueId next, const std::string& loop_exit) {
    // A break ends only its batch. The others come to the same one, and then the loop is left.
    const Value goes_on = loop_exit.empty() ? Value{} : code_.slot(int1);
    code_.count("batch", constant(int32, 0), constant(int32, size_), code_.lanes(),
                [&](const Value& first_lane) { emit_batch(phase, next, first_lane, goes_on); });
    values_.leave_batch();
    if (!loop_exit.empty()) {
      code_.require(code_.load(int1, goes_on), loop_exit);
    }
  }

  void emit_batch(Phase phase, ValueId next, const Value& first_lane, const Value& goes_on) {
    Uses uses;
    uses.add(kernel_, phase);
    values_.enter_batch(workgroup_, first_lane);
    for (const ValueId id : uses.used) {
      kept_.restore(id, first_lane);
    }
    const bool is_in_loop = goes_on != Value{};
    const std::string on_break = is_in_loop ? code_.label("endbatch") : "";
    if (is_in_loop) {
      code_.store(constant(int1, 0), goes_on);
    }
    emit_lanes(code_, values_, kernel_, divergence_, phase, running_lanes(first_lane), on_break);
    if (kernel_[phase.back()].op != Op::break_) {
      save_live_values(phase, next, first_lane);
      if (is_in_loop) {
        code_.store(constant(int1, 1), goes_on);
      }
    }
    if (is_in_loop) {
      code_.begin(on_break);
    }
    for (const ValueId local : uses.written) {
      if (local < phase.front()) {
        kept_.save(local, first_lane);
      }
    }
  }

  Mask running_lanes(const Value& first_lane) {
    if (size_ % code_.lanes() == 0) {
      return std::nullopt;
    }
    return code_.to_bool(code_.compare("ult", code_.spread(first_lane, 1), size_));
  }

  /// Saves what later phases use. Leaves need no saving, as each batch sets them again.
  void save_live_values(Phase phase, ValueId next, const Value& first_lane) {
    for (const ValueId id : phase) {
      if (last_uses_[id] >= next && !ir::is_leaf(kernel_[id].op)) {
        kept_.save(id, first_lane);
      }
    }
  }

  /// Only for a region's own values: one from outside may be needed in a loop's next iteration.
  void release_dead(Phase passed, ValueId next) {
    for (const ValueId id : passed) {
      if (last_uses_[id] < next) {
        kept_.release(id);
      }
    }
  }

  LaneBuilder& code_;
  ValueEmitter& values_;
  const ir::Function& kernel_;
  const ir::Divergence& divergence_;
  Value workgroup_;
  int size_;
  std::vector<bool> synchronizes_;
  std::vector<ValueId> last_uses_;
  KeptValues kept_;
};

}  // namespace

void emit_workgroup(LaneBuilder& code, ValueEmitter& values, const ir::Program& program,
                    const ir::Divergence& divergence, const Value& workgroup) {
  WorkgroupEmitter emitter(code, values, program, divergence, workgroup);
  emitter.emit_together(program.kernel.body, "");
  if (emitter.kept_bytes() > max_kept_bytes) {
    throw InputError(fmt::format(
        "a workgroup of the kernel {} holds {} KiB of values across its barriers, and the CPU "
        "allows {}; make the workgroup smaller",
        in_quotes(program.name()), emitter.kept_bytes() >> 10, max_kept_bytes >> 10));
  }
}

}  // namespace variate::codegen::llvm
