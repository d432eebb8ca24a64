#include "variate/codegen/c_like/body.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "variate/codegen/c_like/inlining.hpp"

namespace variate::codegen {
namespace {

using ir::Instruction;
using ir::Op;
using ir::ValueId;
using Lines = std::span<const ValueId>;

/// Masks and magic numbers read best in hex, counts and round numbers in decimal.
Radix radix_for(const Instruction& constant, Op user) {
  const u64 bits = constant.immediate;
  const bool is_mask = user == Op::bit_and || user == Op::bit_or || user == Op::bit_xor;
  const bool is_magic = is_unsigned(constant.type.scalar) && bits >= 0xffff && bits % 1000 != 0;
  return (is_mask && bits > 9) || is_magic ? Radix::hex : Radix::decimal;
}

/// The comparison that is true whenever `op` is false. With a NaN, only == and != have one.
std::optional<Op> opposite(Op op, DType dtype) {
  if (op == Op::eq || op == Op::ne) {
    return op == Op::eq ? Op::ne : Op::eq;
  }
  if (!is_integer(dtype)) {
    return std::nullopt;
  }
  switch (op) {
    case Op::lt: return Op::ge;
    case Op::le: return Op::gt;
    case Op::gt: return Op::le;
    case Op::ge: return Op::lt;
    default: return std::nullopt;
  }
}

std::set<std::vector<ValueId>> operands_of_mul_hi(const ir::Function& function) {
  std::set<std::vector<ValueId>> pairs;
  for (const Instruction& instruction : function.instructions) {
    if (instruction.op == Op::mul_hi) {
      pairs.insert(instruction.operands);
    }
  }
  return pairs;
}

class BodyWriter {
 public:
  BodyWriter(const ir::Program& program, const ir::Function& function, Scope scope,
             const Dialect& dialect, Writer& out)
      : program_(program),
        function_(function),
        dialect_(dialect),
        out_(out),
        scope_(std::move(scope)),
        inlined_(choose_inlined(program, function)),
        identifiers_(function.instructions.size()),
        mul_hi_operands_(operands_of_mul_hi(function)) {}

  void write() {
    write_lines(lines_of(function_.body));
    if (function_.result) {
      out_.line(fmt::format("return {};", use(*function_.result).text));
    }
  }

 private:
  /// The instructions of a region that are printed in their own place.
  std::vector<ValueId> lines_of(const ir::Region& region) const {
    std::vector<ValueId> lines = region;
    std::erase_if(lines, [&](ValueId id) { return inlined_[id]; });
    return lines;
  }

  void write_lines(Lines lines) {
    for (const ValueId id : lines) {
      write_instruction(id);
    }
  }

  void write_instruction(ValueId id) {
    const Instruction& instruction = function_[id];
    const std::vector<Expression> operands = operands_of(instruction);
    switch (instruction.op) {
      case Op::local:
        out_.line(dialect_.declare_local(instruction.type, name(id), operands[0]));
        break;
      case Op::write: out_.line(assignment(operands[0], operands[1])); break;
      case Op::store:
      case Op::store_shared:
        out_.line(dialect_.store(function_[instruction.operands[1]].type, array_of(instruction),
                                 operands[0], operands[1]));
        break;
      case Op::atomic:
      case Op::atomic_shared: write_atomic(id, operands); break;
      case Op::barrier: out_.line(dialect_.barrier()); break;
      case Op::if_: write_if(instruction); break;
      case Op::loop: write_loop(instruction); break;
      case Op::break_: out_.line("break;"); break;
      default: out_.line(dialect_.declare_value(instruction.type, name(id), spell(instruction)));
    }
  }

  const Array& array_of(const Instruction& access) const {
    return (ir::uses_shared_array(access.op) ? scope_.shared : scope_.parameters)[access.immediate];
  }

  void write_atomic(ValueId id, std::span<const Expression> operands) {
    const Instruction& atomic = function_[id];
    const Expression old =
        dialect_.atomic(atomic.atomic, atomic.type.scalar, array_of(atomic), operands);
    const bool is_used = std::ranges::any_of(function_.instructions, [&](const Instruction& user) {
      return std::ranges::count(user.operands, id) > 0;
    });
    out_.line(is_used ? dialect_.declare_value(atomic.type, name(id), old) : old.text + ";");
  }

  const std::string& name(ValueId id) {
    const Instruction& instruction = function_[id];
    if (!instruction.name.empty()) {
      identifiers_[id] = scope_.names.claim(instruction.name);
    } else if (instruction.op == Op::read) {
      identifiers_[id] = scope_.names.claim("old_" + identifiers_[instruction.operands[0]]);
    } else {
      identifiers_[id] = scope_.names.claim_numbered(instruction.op == Op::local ? "var" : "t");
    }
    return identifiers_[id];
  }

  bool is_break_if(const Instruction& instruction) const {
    if (instruction.op != Op::if_) {
      return false;
    }
    const ir::Region& then = instruction.regions[0];
    return then.size() == 1 && function_[then[0]].op == Op::break_ &&
           instruction.regions[1].empty();
  }

  void write_if(const Instruction& branch) {
    const ValueId condition = branch.operands[0];
    if (is_break_if(branch)) {
      out_.line(dialect_.break_if(use(condition)));
      return;
    }
    if (branch.regions[0].empty()) {
      out_.open(fmt::format("if ({})", negation(condition).text));
      write_lines(lines_of(branch.regions[1]));
    } else {
      out_.open(fmt::format("if ({})", use(condition).text));
      write_lines(lines_of(branch.regions[0]));
      write_else(branch.regions[1]);
    }
    out_.close();
  }

  void write_else(const ir::Region& region) {
    const std::vector<ValueId> lines = lines_of(region);
    if (lines.size() == 1 && function_[lines[0]].op == Op::if_) {
      const Instruction& branch = function_[lines[0]];
      out_.reopen(fmt::format("else if ({})", use(branch.operands[0]).text));
      write_lines(lines_of(branch.regions[0]));
      write_else(branch.regions[1]);
    } else if (!lines.empty()) {
      out_.reopen("else");
      write_lines(lines);
    }
  }

  void write_loop(const Instruction& loop) {
    const std::vector<ValueId> lines = lines_of(loop.regions[0]);
    if (!lines.empty() && is_break_if(function_[lines[0]])) {
      out_.open(fmt::format("while ({})", negation(function_[lines[0]].operands[0]).text));
      write_lines(Lines(lines).subspan(1));
    } else {
      out_.open("while (true)");
      write_lines(lines);
    }
    out_.close();
  }

  Expression use(ValueId id) const {
    return inlined_[id] ? spell(function_[id]) : Expression{identifiers_[id]};
  }

  Expression negation(ValueId id) const {
    Instruction condition = function_[id];
    if (inlined_[id] && condition.op == Op::bit_not) {
      return use(condition.operands[0]);
    }
    if (inlined_[id] && ir::info(condition.op).kind == ir::OpKind::comparison) {
      if (const std::optional<Op> op = opposite(condition.op, operand_dtype(condition))) {
        condition.op = *op;
        return spell(condition);
      }
    }
    return prefix("!", use(id));
  }

  DType operand_dtype(const Instruction& instruction) const {
    const bool has_operand = !instruction.operands.empty();
    return (has_operand ? function_[instruction.operands[0]] : instruction).type.scalar;
  }

  Expression literal(const Instruction& constant, Op user) const {
    Expression expression =
        dialect_.literal(constant.type.scalar, constant.immediate, radix_for(constant, user));
    expression.constant = constant.immediate;
    return expression;
  }

  std::vector<Expression> operands_of(const Instruction& instruction) const {
    std::vector<Expression> operands;
    operands.reserve(instruction.operands.size());
    for (const ValueId id : instruction.operands) {
      const bool is_constant = function_[id].op == Op::constant;
      operands.push_back(is_constant ? literal(function_[id], instruction.op) : use(id));
    }
    return operands;
  }

  Expression spell(const Instruction& instruction) const {
    const std::vector<Expression> operands = operands_of(instruction);
    const u64 number = instruction.immediate;
    switch (instruction.op) {
      case Op::constant: return literal(instruction, Op::constant);
      case Op::argument: return dialect_.argument(scope_.parameters[number].name);
      case Op::buffer_size: return {scope_.buffer_sizes[number]};
      case Op::input: return {scope_.inputs[number]};
      case Op::read: return operands[0];
      case Op::load:
      case Op::load_shared:
        return dialect_.load(instruction.type, array_of(instruction), operands[0]);
      case Op::lookup:
        return dialect_.lookup(program_.tables[number], scope_.tables[number], operands[0]);
      case Op::mul: return spell_mul(instruction, operands);
      case Op::call: return spell_call(number, operands);
      default: return dialect_.operation(instruction, operand_dtype(instruction), operands);
    }
  }

  Expression spell_mul(const Instruction& mul, std::span<const Expression> factors) const {
    const DType dtype = mul.type.scalar;
    std::optional<Expression> shared;
    if (mul_hi_operands_.contains(mul.operands)) {
      shared = dialect_.mul_beside_mul_hi(dtype, factors);
    } else if (mul_hi_operands_.contains({mul.operands[1], mul.operands[0]})) {
      shared = dialect_.mul_beside_mul_hi(dtype, std::array{factors[1], factors[0]});
    }
    return shared ? *shared : dialect_.operation(mul, dtype, factors);
  }

  Expression spell_call(u64 number, std::span<const Expression> arguments) const {
    const ir::Function& callee = program_.functions[number];
    const Type f32{DType::f32};
    const bool maps_f32 =
        callee.inputs.size() == 1 && callee.inputs[0].type == f32 && callee.result_type() == f32;
    if (program_.math == Math::fast && maps_f32) {
      if (const std::optional<Expression> native = dialect_.native(callee.native, arguments[0])) {
        return *native;
      }
    }
    return invoke(scope_.functions[number], arguments);
  }

  const ir::Program& program_;
  const ir::Function& function_;
  const Dialect& dialect_;
  Writer& out_;
  Scope scope_;
  std::vector<bool> inlined_;
  std::vector<std::string> identifiers_;
  std::set<std::vector<ValueId>> mul_hi_operands_;
};

}  // namespace

void write_body(const ir::Program& program, const ir::Function& function, Scope scope,
                const Dialect& dialect, Writer& out) {
  BodyWriter(program, function, std::move(scope), dialect, out).write();
}

}  // namespace variate::codegen
