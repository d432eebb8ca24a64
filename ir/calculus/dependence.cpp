#include "variate/ir/calculus/dependence.hpp"

#include <algorithm>

#include "variate/ir/calculus/marks.hpp"
#include "variate/ir/calculus/math_slopes.hpp"

namespace variate::ir {
namespace {

constexpr std::string_view jumps =
    "here a comparison or a rounding depends both on the parameter and on random words, so the "
    "value may jump, and its derivative would be biased; if it does not jump, wrap the comparison "
    "in continuous()";
constexpr std::string_view uses_bits =
    "here the parameter passes through bits or integers; give the value a plain formula with "
    "differentiated_as()";
constexpr std::string_view has_first_order =
    "its first derivative comes from a rule that has no derivative itself";

class Analysis {
 public:
  Analysis(const Program& program, const Function& function, std::span<const Dependence> inputs,
           u64 serial)
      : program_(program),
        function_(function),
        inputs_(inputs),
        serial_(serial),
        found_(function.instructions.size()) {}

  /// Locals and loops carry dependence backward, so the region is read until nothing changes.
  std::vector<Dependence> run(const Region& region) && {
    for (ValueId id = 0; id < found_.size(); ++id) {
      found_[id].is_random = function_[id].op != Op::constant;
    }
    clear(region);
    while (has_changed_) {
      has_changed_ = false;
      visit(region, {}, std::nullopt);
    }
    return std::move(found_);
  }

 private:
  void clear(const Region& region) {
    for (const ValueId id : region) {
      found_[id] = {};
      std::ranges::for_each(function_[id].regions, [&](const Region& each) { clear(each); });
    }
  }

  void add(ValueId id, const Dependence& dependence) {
    has_changed_ |= found_[id].absorb(dependence);
  }

  /// `control` is the dependence of whether the region runs. A loop has that of its breaks.
  void visit(const Region& region, const Dependence& control, std::optional<ValueId> loop) {
    for (const ValueId id : region) {
      const Instruction& instruction = function_[id];
      if (!instruction.regions.empty()) {
        add(id, control);
        add(id, of_operands(instruction));
        for (const Region& nested : instruction.regions) {
          visit(nested, found_[id], instruction.op == Op::loop ? id : loop);
        }
      } else if (instruction.op == Op::break_) {
        add(*loop, control);
      } else if (instruction.op == Op::write) {
        add(instruction.operands[0], found_[instruction.operands[1]]);
        add(instruction.operands[0], control);
      } else {
        add(id, of_result(instruction));
      }
    }
  }

  Dependence of_operands(const Instruction& instruction) const {
    Dependence all;
    for (const ValueId operand : instruction.operands) {
      all.absorb(found_[operand]);
    }
    return all;
  }

  static Dependence faulted(Dependence dependence, bool condition, Dependence::Fault fault) {
    if (condition && !dependence.fault) {
      dependence.fault = fault;
    }
    return dependence;
  }

  Dependence of_result(const Instruction& instruction) const {
    const Op op = instruction.op;
    if (op == Op::input) {
      return inputs_[instruction.immediate];
    }
    if (instruction.operands.empty()) {
      return {.is_random = op != Op::constant};
    }
    if (op == Op::call) {
      return of_call(instruction);
    }
    Dependence result = of_operands(instruction);
    const bool is_from_float = is_float(function_[instruction.operands[0]].type.scalar);
    const bool is_to_float = is_float(instruction.type.scalar);
    if (info(op).kind == OpKind::comparison || op == Op::floor || op == Op::round ||
        (op == Op::convert && !is_to_float && is_from_float)) {
      result = faulted(result, result.moves && result.is_random, {jumps, instruction.where});
      result.moves = false;
      return result;
    }
    const bool reads_bits = op == Op::bit_cast || op == Op::lookup ||
                            info(op).kind == OpKind::load || (op == Op::convert && !is_from_float);
    return faulted(result, result.moves && is_to_float && reads_bits,
                   {uses_bits, instruction.where});
  }

  Dependence of_call(const Instruction& call) const {
    const Function& callee = program_.functions[call.immediate];
    if (const std::optional<Mark> mark = mark_of(callee)) {
      return of_mark(*mark, call);
    }
    const Dependence all = of_operands(call);
    if (!all.moves || math_slope_of(callee) != nullptr) {
      return all;
    }
    std::vector<Dependence> arguments;
    arguments.reserve(call.operands.size());
    for (const ValueId operand : call.operands) {
      arguments.push_back(found_[operand]);
    }
    Dependence result =
        find_dependence(program_, callee, callee.body, arguments, serial_)[*callee.result];
    // A user knows the call, and may not know what it calls.
    if (result.fault && !all.fault) {
      result.fault->where = call.where;
    }
    return result;
  }

  Dependence of_mark(Mark mark, const Instruction& call) const {
    Dependence first = found_[call.operands[0]];
    switch (mark) {
      case Mark::variable:
        first.moves |= has_serial(function_, call, serial_);
        first.is_random = false;
        break;
      case Mark::fixed: first.is_random = false; break;
      case Mark::stand_in: {
        const Dependence& other = found_[call.operands[1]];
        return {other.moves, first.is_random, other.fault};
      }
      case Mark::slope: break;
      case Mark::opaque:
        if (first.moves || first.fault) {
          first.fault = {has_first_order, {}};
        }
        break;
    }
    return first;
  }

  const Program& program_;
  const Function& function_;
  std::span<const Dependence> inputs_;
  u64 serial_;
  std::vector<Dependence> found_;
  bool has_changed_ = true;
};

}  // namespace

bool Dependence::absorb(const Dependence& other) {
  const bool grows =
      (other.moves && !moves) || (other.is_random && !is_random) || (other.fault && !fault);
  moves |= other.moves;
  is_random |= other.is_random;
  fault = fault ? fault : other.fault;
  return grows;
}

std::vector<Dependence> find_dependence(const Program& program, const Function& function,
                                        const Region& region, std::span<const Dependence> inputs,
                                        u64 serial) {
  return Analysis(program, function, inputs, serial).run(region);
}

bool has_serial(const Function& function, const Instruction& mark, u64 serial) {
  return function.constant_bits(mark.operands[1]) == serial;
}

}  // namespace variate::ir
