#include "variate/ir/interpret.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/core.h>

#include "variate/ir/evaluate.hpp"
#include "variate/ir/float_mode.hpp"
#include "variate/ir/suggest.hpp"

namespace variate::ir {
namespace {

static_assert(std::endian::native == std::endian::little, "elements are copied as low bytes");

u64 flush(DType dtype, u64 bits) {
  if (dtype == DType::f32 && (bits & 0x7f800000) == 0) {
    return bits & 0x80000000;
  }
  if (dtype == DType::f64 && (bits & 0x7ff0000000000000) == 0) {
    return bits & 0x8000000000000000;
  }
  return bits;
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

  /// Where each input of the present call lies, in the caller's frame.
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
        bindings_(bindings),
        subnormals_(subnormals),
        kernel_(program.kernel),
        frames_(program.functions.begin(), program.functions.end()) {}

  void run_invocation(u64 workgroup_index, u64 local_index) {
    workgroup_index_ = workgroup_index;
    local_index_ = local_index;
    run(kernel_, program_.kernel.body);
  }

 private:
  enum class Flow { next, break_ };

  Flow run(Frame& frame, const Region& region) {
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
    switch (instruction.op) {
      case Op::constant: *result = number; break;
      case Op::argument: *result = bindings_[number].bits; break;
      case Op::buffer_size: *result = bindings_[number].size; break;
      case Op::input: yield(frame.inputs[number]); break;
      case Op::workgroup_index: *result = workgroup_index_; break;
      case Op::local_index: *result = local_index_; break;
      case Op::select: yield(operand(*operand(0) != 0 ? 1 : 2)); break;
      case Op::make_line:
        for (std::size_t k = 0; k < instruction.operands.size(); ++k) {
          result[k] = *operand(k);
        }
        break;
      case Op::extract: *result = operand(0)[number]; break;
      case Op::lookup: yield(row(program_.tables[number], *operand(0))); break;
      case Op::call: yield(call(frame, instruction)); break;
      case Op::read:
      case Op::local: yield(operand(0)); break;
      case Op::write:
        std::copy_n(operand(1), stored_type(frame, instruction).width, operand(0));
        break;
      case Op::load: load(instruction, *operand(0), result); break;
      case Op::store:
        store(instruction, stored_type(frame, instruction), *operand(0), operand(1));
        break;
      default: *result = compute(frame, instruction);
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

  std::byte* address(const Instruction& instruction, Type type, u64 index) const {
    const Binding& buffer = bindings_[instruction.immediate];
    if (index >= buffer.size || buffer.size - index < static_cast<u64>(type.width)) {
      throw KernelError(
          instruction.where,
          fmt::format("{} of {} at index {} is outside the buffer {} of {} elements; guard it with "
                      "if_, as launches are rounded up to whole workgroups",
                      info(instruction.op).name, name_of(type), index,
                      in_quotes(program_.parameters[instruction.immediate].name), buffer.size));
    }
    return static_cast<std::byte*>(buffer.data) + index * size_of(type.scalar);
  }

  void load(const Instruction& instruction, u64 index, u64* result) const {
    const Type type = instruction.type;
    const std::size_t size = size_of(type.scalar);
    const std::byte* from = address(instruction, type, index);
    for (int k = 0; k < type.width; ++k) {
      u64 bits = 0;
      std::memcpy(&bits, from + k * size, size);
      result[k] = type.scalar == DType::boolean ? u64{bits != 0} : bits;
    }
  }

  void store(const Instruction& instruction, Type type, u64 index, const u64* values) const {
    const std::size_t size = size_of(type.scalar);
    std::byte* to = address(instruction, type, index);
    for (int k = 0; k < type.width; ++k) {
      std::memcpy(to + k * size, &values[k], size);
    }
  }

  const Program& program_;
  std::span<const Binding> bindings_;
  Subnormals subnormals_;
  Frame kernel_;
  std::vector<Frame> frames_;
  u64 workgroup_index_ = 0;
  u64 local_index_ = 0;
};

}  // namespace

void interpret(const Program& program, u64 workgroups, std::span<const Binding> bindings,
               Subnormals subnormals) {
  if (bindings.size() != program.parameters.size()) {
    throw InternalError("the interpreter needs one binding for each parameter");
  }
  const DefaultFloatMode float_mode;
  Interpreter interpreter(program, bindings, subnormals);
  for (u64 workgroup = 0; workgroup < workgroups; ++workgroup) {
    for (int local = 0; local < program.workgroup_size; ++local) {
      interpreter.run_invocation(workgroup, local);
    }
  }
}

}  // namespace variate::ir
