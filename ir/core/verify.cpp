#include "variate/ir/core/verify.hpp"

#include <fmt/core.h>

#include "variate/ir/core/typing.hpp"

namespace variate::ir {
namespace {

class Verifier {
 public:
  /// Calls may reach the first `callable` functions, which rules out recursion.
  Verifier(const Program& program, const Function& function, std::size_t callable)
      : program_(program),
        function_(function),
        callable_(callable),
        states_(function.instructions.size(), State::ahead) {}

  void run() {
    check_region(function_.body, false);
    require(function_.result.has_value() != is_kernel(), "only a function has a result");
    if (function_.result) {
      require(is_known(*function_.result), "the result is not known at the end");
    }
    for (const State state : states_) {
      require(state != State::ahead, "an instruction is in no region");
    }
  }

 private:
  enum class State { ahead, known, gone };

  bool is_kernel() const { return &function_ == &program_.kernel; }
  bool is_known(ValueId id) const { return id < states_.size() && states_[id] == State::known; }

  void require(bool condition, std::string_view problem) const {
    if (!condition) {
      throw InternalError(fmt::format("in {} at %{}: {}", function_.name, current_, problem));
    }
  }

  void check_region(const Region& region, bool in_loop) {
    for (const ValueId id : region) {
      current_ = id;
      require(id < states_.size() && states_[id] == State::ahead, "placed twice, or missing");
      const Instruction& instruction = function_[id];
      check_instruction(instruction);
      if (instruction.op == Op::break_) {
        require(in_loop && id == region.back(), "a break must end a region inside a loop");
      }
      if (is_leaf(instruction.op)) {
        require(&region == &function_.body, "a leaf must stand in the outermost region");
      }
      for (const Region& nested : instruction.regions) {
        check_region(nested, in_loop || instruction.op == Op::loop);
        for (const ValueId inner : nested) {
          states_[inner] = State::gone;
        }
      }
      states_[id] = State::known;
    }
  }

  void check_instruction(const Instruction& instruction) const {
    for (const ValueId operand : instruction.operands) {
      require(is_known(operand), "an operand is not known here");
    }
    const std::size_t regions = instruction.op == Op::if_ ? 2 : instruction.op == Op::loop ? 1 : 0;
    require(instruction.regions.size() == regions, "wrong number of regions");
    require(is_kernel() || !needs_kernel(instruction.op), "a function must be pure");
    require(instruction.op != Op::call || instruction.immediate < callable_, "a call goes forward");
    const std::string problem = type_error(program_, function_, instruction);
    require(problem.empty(), problem);
  }

  const Program& program_;
  const Function& function_;
  std::size_t callable_;
  std::vector<State> states_;
  ValueId current_ = 0;
};

}  // namespace

void verify(const Program& program) {
  for (std::size_t index = 0; index < program.functions.size(); ++index) {
    Verifier(program, program.functions[index], index).run();
  }
  Verifier(program, program.kernel, program.functions.size()).run();
}

}  // namespace variate::ir
