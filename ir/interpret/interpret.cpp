#include "variate/ir/interpret/interpret.hpp"

#include <algorithm>

#include "variate/ir/core/aes.hpp"
#include "variate/ir/core/barriers.hpp"
#include "variate/ir/core/evaluate.hpp"
#include "variate/ir/interpret/checked_memory.hpp"
#include "variate/ir/support/float_mode.hpp"

namespace variate::ir {
namespace {

u64 flush(DType dtype, u64 bits) {
  if (dtype == DType::f32 && (bits & 0x7f800000) == 0) {
    return bits & 0x80000000;
  }
  if (dtype == DType::f64 && (bits & 0x7ff0000000000000) == 0) {
    return bits & 0x8000000000000000;
  }
  return bits;
}

std::array<u32, aes_words> aes_block(const u64* line) {
  std::array<u32, aes_words> block{};
  std::copy_n(line, aes_words, block.begin());
  return block;
}

/// The values of one function. There is no recursion, so one frame serves all its calls.
class Frame {
 public:
  explicit Frame(const Function& function) : function_(&function) {
    std::size_t size = 0;
    for (const Instruction& instruction : function.instructions) {
      starts_.push_back(size);
      size += instruction.type.width;
    }
    slots_.resize(size);
  }

  const Function& function() const { return *function_; }
  u64* operator[](ValueId id) { return slots_.data() + starts_[id]; }

  /// Where each input of the current call lies, in the caller's frame.
  std::vector<const u64*> inputs;

 private:
  const Function* function_;
  std::vector<std::size_t> starts_;
  std::vector<u64> slots_;
};

class Interpreter {
 public:
  Interpreter(const Program& program, std::span<const Binding> bindings, Subnormals subnormals)
      : program_(program),
        memory_(program, bindings),
        bindings_(bindings),
        subnormals_(subnormals),
        synchronizes_(find_collectives(program.kernel)),
        frames_(program.functions.begin(), program.functions.end()) {
    const bool has_barrier = std::ranges::count(synchronizes_, true) > 0;
    invocations_.assign(has_barrier ? program.workgroup_size : 1, Frame(program.kernel));
  }

  void run_workgroup(u64 index) {
    workgroup_index_ = index;
    memory_.begin_workgroup(index);
    run_together(program_.kernel.body);
  }

 private:
  enum class Flow { next, break_ };

  /// Without barriers each invocation ends before the next starts, and one frame serves them all.
  Frame& enter(int invocation) {
    local_index_ = invocation;
    memory_.races().enter(invocation);
    return invocations_[invocation % invocations_.size()];
  }

  /// Each invocation in turn runs up to the next instruction that contains a barrier or a subgroup
  /// operation. Control flow around those is uniform, so the first invocation decides it for all.
  Flow run_together(const Region& region) {
    auto begin = region.begin();
    while (true) {
      const auto end =
          std::find_if(begin, region.end(), [&](ValueId id) { return synchronizes_[id]; });
      Flow flow = Flow::next;
      for (int invocation = 0; invocation < program_.workgroup_size; ++invocation) {
        flow = run(enter(invocation), {begin, end});
      }
      if (flow == Flow::break_ || end == region.end()) {
        return flow;
      }
      if (run_synchronizing(*end) == Flow::break_) {
        return Flow::break_;
      }
      begin = end + 1;
    }
  }

  Flow run_synchronizing(ValueId id) {
    const Instruction& instruction = program_.kernel[id];
    if (instruction.op == Op::if_) {
      const bool condition = *enter(0)[instruction.operands[0]] != 0;
      return run_together(instruction.regions[condition ? 0 : 1]);
    }
    if (instruction.op == Op::loop) {
      while (run_together(instruction.regions[0]) == Flow::next) {}
    } else if (instruction.op == Op::barrier) {
      memory_.races().pass_barrier();
    } else {
      for (u64 invocation = 0; invocation < invocations_.size(); ++invocation) {
        *invocations_[invocation][id] = exchange(instruction, invocation);
      }
    }
    return Flow::next;
  }

  /// The result of a subgroup operation for one invocation.
  u64 exchange(const Instruction& instruction, u64 invocation) {
    const u64 width = instruction.immediate;
    const u64 first = invocation / width * width;
    const auto of_lane = [&](u64 lane) {
      const bool exists = first + lane < invocations_.size();
      return exists ? *invocations_[first + lane][instruction.operands[0]] : 0;
    };
    if (instruction.op == Op::shuffle) {
      return of_lane(*invocations_[invocation][instruction.operands[1]] % width);
    }
    u64 votes = 0;
    for (u64 lane = 0; lane < width; ++lane) {
      votes |= of_lane(lane) << lane;
    }
    return votes;
  }

  Flow run(Frame& frame, std::span<const ValueId> region) {
    for (const ValueId id : region) {
      const Instruction& instruction = frame.function()[id];
      if (instruction.op == Op::break_) {
        return Flow::break_;
      }
      if (instruction.op == Op::if_) {
        const bool condition = *frame[instruction.operands[0]] != 0;
        if (run(frame, instruction.regions[condition ? 0 : 1]) == Flow::break_) {
          return Flow::break_;
        }
      } else if (instruction.op == Op::loop) {
        while (run(frame, instruction.regions[0]) == Flow::next) {}
      } else {
        execute(frame, instruction, frame[id]);
      }
    }
    return Flow::next;
  }

  void execute(Frame& frame, const Instruction& instruction, u64* result) {
    const auto operand = [&](std::size_t k) { return frame[instruction.operands[k]]; };
    const auto yield = [&](const u64* from) { std::copy_n(from, instruction.type.width, result); };
    const u64 number = instruction.immediate;
    switch (info(instruction.op).kind) {
      case OpKind::constant: *result = number; break;
      case OpKind::argument: *result = bindings_[number].bits; break;
      case OpKind::buffer_size: *result = bindings_[number].size; break;
      case OpKind::input: yield(frame.inputs[number]); break;
      case OpKind::workgroup_index: *result = workgroup_index_; break;
      case OpKind::local_index: *result = local_index_; break;
      case OpKind::arithmetic:
      case OpKind::comparison:
      case OpKind::conversion: *result = compute(frame, instruction); break;
      case OpKind::select: yield(operand(*operand(0) != 0 ? 1 : 2)); break;
      case OpKind::make_line:
        for (std::size_t k = 0; k < instruction.operands.size(); ++k) {
          result[k] = *operand(k);
        }
        break;
      case OpKind::extract: *result = operand(0)[number]; break;
      case OpKind::lookup: yield(row(program_.tables[number], *operand(0))); break;
      case OpKind::call: yield(call(frame, instruction)); break;
      case OpKind::aes_round:
        std::ranges::copy(
            round_of_aes(aes_block(operand(0)), aes_block(operand(1)), number != 0, aes_columns()),
            result);
        break;
      case OpKind::read:
      case OpKind::local: yield(operand(0)); break;
      case OpKind::write:
        std::copy_n(operand(1), stored_type(frame, instruction).width, operand(0));
        break;
      case OpKind::load:
        for (int k = 0; k < instruction.type.width; ++k) {
          result[k] = memory_.load(instruction, *operand(0), k);
        }
        break;
      case OpKind::store:
        for (int k = 0; k < stored_type(frame, instruction).width; ++k) {
          memory_.store(instruction, *operand(0), k, operand(1)[k]);
        }
        break;
      case OpKind::atomic:
        *result = memory_.update(instruction, *operand(0), *operand(1),
                                 *frame[instruction.operands.back()]);
        break;
      case OpKind::subgroup:
      case OpKind::barrier:
      case OpKind::control: throw InternalError("control flow is no single step");
    }
  }

  static Type stored_type(const Frame& frame, const Instruction& instruction) {
    return frame.function()[instruction.operands[1]].type;
  }

  static const u64* row(const Table& table, u64 index) {
    return &table.bits[std::min<u64>(index, table.rows() - 1) * table.row.width];
  }

  u64 compute(Frame& frame, const Instruction& instruction) const {
    const DType from = frame.function()[instruction.operands[0]].type.scalar;
    const DType to = instruction.type.scalar;
    const bool flushes = subnormals_ == Subnormals::flush && instruction.op != Op::bit_cast;
    std::array<u64, 3> operands{};
    for (std::size_t k = 0; k < instruction.operands.size(); ++k) {
      const u64 bits = *frame[instruction.operands[k]];
      operands[k] = flushes ? flush(from, bits) : bits;
    }
    const u64 bits = evaluate(instruction.op, to, from, operands);
    return flushes ? flush(to, bits) : bits;
  }

  const u64* call(Frame& caller, const Instruction& instruction) {
    Frame& callee = frames_[instruction.immediate];
    callee.inputs.clear();
    for (const ValueId id : instruction.operands) {
      callee.inputs.push_back(caller[id]);
    }
    run(callee, callee.function().body);
    return callee[*callee.function().result];
  }

  const Program& program_;
  CheckedMemory memory_;
  std::span<const Binding> bindings_;
  Subnormals subnormals_;
  std::vector<bool> synchronizes_;
  std::vector<Frame> invocations_;
  std::vector<Frame> frames_;
  u64 workgroup_index_ = 0;
  u64 local_index_ = 0;
};

}  // namespace

void interpret(const Program& program, u64 workgroups, std::span<const Binding> bindings,
               Subnormals subnormals, const std::function<void()>& between_workgroups) {
  if (bindings.size() != program.parameters.size()) {
    throw InternalError("the interpreter needs one binding for each parameter");
  }
  const DefaultFloatMode float_mode;
  Interpreter interpreter(program, bindings, subnormals);
  for (u64 workgroup = 0; workgroup < workgroups; ++workgroup) {
    interpreter.run_workgroup(workgroup);
    between_workgroups();
  }
}

}  // namespace variate::ir
