#include "variate/ir/build/rewrite.hpp"

#include "variate/ir/build/builder.hpp"

namespace variate::ir {
namespace {

enum class Calls { keep, inline_ };

class Rewriter {
 public:
  Rewriter(const Program& program, const Program& header, TypeMap map, RetypingRule rule,
           Calls calls)
      : old_(program),
        map_(std::move(map)),
        rule_(std::move(rule)),
        calls_(calls),
        builder_(header) {
    builder_.mark_as_pass();
  }

  Program run() {
    for (const Table& table : old_.tables) {
      tables_.push_back(builder_.add_table(table));
    }
    if (calls_ == Calls::keep) {
      for (const Function& function : old_.functions) {
        const auto body = [&](std::span<const AnyValue> inputs) {
          return replay(function, inputs);
        };
        functions_.push_back(builder_.add_function(header_of(function), body, {}));
      }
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
    Function header{.name = function.name, .inputs = function.inputs, .native = function.native};
    for (Input& input : header.inputs) {
      input.type = map_(input.type);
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
      std::vector<AnyValue> operands;
      operands.reserve(instruction.operands.size());
      for (const ValueId operand : instruction.operands) {
        operands.push_back(walk.values[operand]);
      }
      const auto first = [&] { replay_region(walk, instruction.regions[0]); };
      const auto second = [&] { replay_region(walk, instruction.regions[1]); };
      if (instruction.op == Op::if_) {
        builder_.add_if(operands[0], first, second, instruction.where);
      } else if (instruction.op == Op::loop) {
        builder_.add_loop(first, instruction.where);
      } else if (instruction.op == Op::input) {
        walk.values[id] = walk.inputs[instruction.immediate];
      } else {
        const ValueId first_operand = operands.empty() ? id : instruction.operands[0];
        walk.values[id] = replace(instruction, walk.function[first_operand].type.scalar, operands);
      }
    }
  }

  AnyValue replace(Instruction instruction, DType operand, std::span<const AnyValue> operands) {
    builder_.attribute_to(instruction.where);
    if (const std::optional<AnyValue> replaced =
            rule_ ? rule_(instruction, operand, operands) : std::nullopt) {
      if (replaced->type() != Type::none()) {
        builder_.name(*replaced, instruction.name, instruction.where);
      }
      return *replaced;
    }
    if (instruction.op == Op::call) {
      if (calls_ == Calls::inline_) {
        return replay(old_.functions[instruction.immediate], operands);
      }
      instruction.immediate = functions_[instruction.immediate];
    } else if (instruction.op == Op::lookup) {
      instruction.immediate = tables_[instruction.immediate];
    }
    instruction.type = map_(instruction.type);
    return builder_.add(std::move(instruction), operands);
  }

  const Program& old_;
  TypeMap map_;
  RetypingRule rule_;
  Calls calls_;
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
  return Rewriter(program, header, std::identity(), apply, Calls::keep).run();
}

Program retype(const Program& program, const TypeMap& map, const RetypingRule& rule) {
  return Rewriter(program, program, map, rule, Calls::keep).run();
}

Program inline_functions(const Program& program) {
  return Rewriter(program, program, std::identity(), nullptr, Calls::inline_).run();
}

}  // namespace variate::ir
