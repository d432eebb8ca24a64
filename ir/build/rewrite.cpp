#include "variate/ir/build/rewrite.hpp"

#include "variate/ir/build/builder.hpp"

namespace variate::ir {
namespace {

/// What a rewrite changes.
struct Changes {
  TypeMap map = std::identity();
  RetypingRule rule = {};
  KernelRule kernel_rule = {};
  /// For each function, whether to inline it. Empty for none.
  std::vector<bool> inlined = {};
};

class Rewriter {
 public:
  Rewriter(const Program& program, const Program& header, Changes changes)
      : old_(program), changes_(std::move(changes)), builder_(header) {
    changes_.inlined.resize(program.functions.size());
    builder_.mark_as_pass();
  }

  Program run() {
    for (const Table& table : old_.tables) {
      tables_.push_back(builder_.add_table(table));
    }
    for (const Function& function : old_.functions) {
      const auto body = [&](std::span<const AnyValue> inputs) { return replay(function, inputs); };
      const bool is_inlined = changes_.inlined[functions_.size()];
      functions_.push_back(is_inlined ? 0 : builder_.add_function(header_of(function), body, {}));
    }
    replay(old_.kernel, {});
    return builder_.finish();
  }

 private:
  /// One walk through an old function, and what its values have become.
  struct Walk {
    const Function& function;
    std::span<const AnyValue> inputs;
    std::vector<AnyValue> values;
  };

  Function header_of(const Function& function) const {
    Function header{.name = function.name,
                    .inputs = function.inputs,
                    .native = function.native,
                    .is_intrinsic = function.is_intrinsic};
    for (Input& input : header.inputs) {
      input.type = changes_.map(input.type);
    }
    return header;
  }

  AnyValue replay(const Function& function, std::span<const AnyValue> inputs) {
    Walk walk{function, inputs, std::vector<AnyValue>(function.instructions.size())};
    replay_region(walk, function.body);
    return function.result ? walk.values[*function.result] : AnyValue();
  }

  void replay_region(Walk& walk, const Region& region) {
    for (const ValueId id : region) {
      const Instruction& instruction = walk.function[id];
      const std::vector<AnyValue> operands = operands_of(instruction, walk.values);
      const auto first = [&] { replay_region(walk, instruction.regions[0]); };
      const auto second = [&] { replay_region(walk, instruction.regions[1]); };
      if (instruction.op == Op::if_) {
        builder_.add_if(operands[0], first, second, instruction.where);
      } else if (instruction.op == Op::loop) {
        builder_.add_loop(first, instruction.where);
      } else if (instruction.op == Op::input) {
        walk.values[id] = walk.inputs[instruction.immediate];
      } else {
        walk.values[id] = replace(walk, id, operands);
      }
    }
  }

  std::optional<AnyValue> apply_rule(const Walk& walk, ValueId id,
                                     std::span<const AnyValue> operands) const {
    if (changes_.kernel_rule && &walk.function == &old_.kernel) {
      return changes_.kernel_rule(id, walk.values);
    }
    const Instruction& instruction = walk.function[id];
    const DType operand =
        walk.function[operands.empty() ? id : instruction.operands[0]].type.scalar;
    return changes_.rule ? changes_.rule(instruction, operand, operands) : std::nullopt;
  }

  AnyValue replace(const Walk& walk, ValueId id, std::span<const AnyValue> operands) {
    Instruction instruction = walk.function[id];
    builder_.attribute_to(instruction.where);
    if (const std::optional<AnyValue> replaced = apply_rule(walk, id, operands)) {
      if (replaced->type() != Type::none()) {
        builder_.name(*replaced, instruction.name, instruction.where);
      }
      return *replaced;
    }
    if (instruction.op == Op::call) {
      if (changes_.inlined[instruction.immediate]) {
        return replay(old_.functions[instruction.immediate], operands);
      }
      instruction.immediate = functions_[instruction.immediate];
    } else if (instruction.op == Op::lookup) {
      instruction.immediate = tables_[instruction.immediate];
    }
    instruction.type = changes_.map(instruction.type);
    return builder_.add(std::move(instruction), operands);
  }

  const Program& old_;
  Changes changes_;
  Builder builder_;
  std::vector<u64> tables_;
  std::vector<u64> functions_;
};

}  // namespace

Program rewrite(const Program& program, const Rule& rule) {
  return rewrite(program, program, rule);
}

Program rewrite(const Program& program, const Program& header, const Rule& rule) {
  const auto apply = [&](const Instruction& instruction, DType /*operand*/,
                         std::span<const AnyValue> operands) {
    return rule ? rule(instruction, operands) : std::nullopt;
  };
  return Rewriter(program, header, {.rule = apply}).run();
}

Program rewrite_kernel(const Program& program, const KernelRule& rule) {
  return Rewriter(program, program, {.kernel_rule = rule}).run();
}

std::vector<AnyValue> operands_of(const Instruction& old, std::span<const AnyValue> values) {
  std::vector<AnyValue> operands;
  operands.reserve(old.operands.size());
  for (const ValueId operand : old.operands) {
    operands.push_back(values[operand]);
  }
  return operands;
}

Program retype(const Program& program, const TypeMap& map, const RetypingRule& rule) {
  return Rewriter(program, program, {map, rule}).run();
}

Program inline_functions(const Program& program) {
  return inline_some_functions(program, std::vector(program.functions.size(), true));
}

Program inline_some_functions(const Program& program, std::vector<bool> marks) {
  return Rewriter(program, program, {.inlined = std::move(marks)}).run();
}

}  // namespace variate::ir
