#include "variate/codegen/c_like/value_names.hpp"

#include <fmt/core.h>

namespace variate::codegen {
namespace {

using ir::Instruction;
using ir::Op;
using ir::ValueId;

/// How to name a result after its operand `{}`, and how where that has no name.
struct Pattern {
  std::string with_subject;
  std::string alone;
};

Pattern pattern_for(Op op) {
  switch (op) {
    case Op::add: return {"{}_sum", "sum"};
    case Op::sub: return {"difference", "difference"};
    case Op::mul:
    case Op::mul_hi: return {"{}_scaled", "product"};
    case Op::div: return {"quotient", "quotient"};
    case Op::rem: return {"remainder", "remainder"};
    case Op::min: return {"least", "least"};
    case Op::max: return {"greatest", "greatest"};
    case Op::neg: return {"minus_{}", "negated"};
    case Op::abs: return {"abs_{}", "magnitude"};
    case Op::fma: return {"total", "total"};
    case Op::sqrt: return {"sqrt_{}", "root"};
    case Op::floor:
    case Op::round: return {"{}_rounded", "rounded"};
    case Op::bit_and: return {"{}_masked", "masked"};
    case Op::bit_or: return {"merged", "merged"};
    case Op::bit_xor: return {"mixed", "mixed"};
    case Op::bit_not: return {"not_{}", "inverted"};
    case Op::shl:
    case Op::shr: return {"{}_shifted", "shifted"};
    case Op::rotl: return {"{}_rotated", "rotated"};
    case Op::leading_zeros: return {"zeros", "zeros"};
    case Op::popcount: return {"ones", "ones"};
    case Op::select: return {"chosen", "chosen"};
    case Op::make_line: return {"line", "line"};
    case Op::lookup: return {"row", "row"};
    case Op::read: return {"old_{}", "old"};
    case Op::local: return {"state", "state"};
    case Op::atomic:
    case Op::atomic_shared: return {"previous", "previous"};
    default: return {"value", "value"};
  }
}

/// "log" for "log_f32".
std::string without_dtype(const std::string& name) {
  for (const DType dtype : all_dtypes) {
    if (const std::string suffix = fmt::format("_{}", name_of(dtype)); name.ends_with(suffix)) {
      return name.substr(0, name.size() - suffix.size());
    }
  }
  return name;
}

class Namer {
 public:
  Namer(const ir::Program& program, const ir::Function& function)
      : program_(program), function_(function), names_(function.instructions.size()) {}

  std::vector<std::string> run() && {
    for (ValueId id = 0; id < names_.size(); ++id) {
      names_[id] = given_name(id);
    }
    for (const Instruction& user : function_.instructions) {
      name_operands(user);
    }
    for (ValueId id = 0; id < names_.size(); ++id) {
      if (names_[id].empty()) {
        const Pattern pattern = pattern_of(function_[id]);
        const std::string subject = subject_of(function_[id]);
        std::string& name = names_[id] = subject.empty() ? pattern.alone : pattern.with_subject;
        if (const std::size_t gap = name.find("{}"); gap != std::string::npos) {
          name.replace(gap, 2, subject);
        }
      }
    }
    return std::move(names_);
  }

 private:
  std::string given_name(ValueId id) const {
    const Instruction& value = function_[id];
    switch (value.op) {
      case Op::argument: return program_.parameters[value.immediate].name;
      case Op::input: return function_.inputs[value.immediate].name;
      case Op::workgroup_index:
      case Op::local_index: return std::string(ir::info(value.op).name);
      default: return value.name;
    }
  }

  void offer(ValueId id, const std::string& name) {
    if (names_[id].empty() && ir::info(function_[id].op).kind != ir::OpKind::read) {
      names_[id] = name;
    }
  }

  void name_stored(ValueId id) {
    offer(id, function_[id].type.is_line() ? "values" : "value");
    if (function_[id].op == Op::make_line) {
      for (const ValueId element : function_[id].operands) {
        name_stored(element);
      }
    }
  }

  void name_operands(const Instruction& user) {
    const std::vector<ValueId>& operands = user.operands;
    if (user.op == Op::call) {
      const std::vector<ir::Input>& inputs = program_.functions[user.immediate].inputs;
      for (std::size_t k = 0; k < inputs.size(); ++k) {
        // A name such as `x` or `x0` means nothing outside its function.
        offer(operands[k], inputs[k].name.size() > 2 ? inputs[k].name : "");
      }
    } else if (user.op == Op::write && !given_name(operands[0]).empty()) {
      offer(operands[1], "next_" + given_name(operands[0]));
    } else if (user.op == Op::store || user.op == Op::store_shared) {
      offer(unconverted(operands[0]), array_name(user) + "_index");
      name_stored(operands[1]);
    } else if (user.op == Op::load || user.op == Op::load_shared) {
      offer(unconverted(operands[0]), array_name(user) + "_index");
    }
  }

  /// An index is widened on its way to an access, in a target that spells that as nothing.
  ValueId unconverted(ValueId id) const {
    const Instruction& value = function_[id];
    const bool is_widened = value.op == Op::convert && value.type.scalar == DType::u64;
    return is_widened ? value.operands[0] : id;
  }

  std::string array_name(const Instruction& access) const {
    return ir::uses_shared_array(access.op) ? program_.shared[access.immediate].name
                                            : program_.parameters[access.immediate].name;
  }

  bool is_high_half(const Instruction& value) const {
    return value.op == Op::shr && function_[value.operands[1]].op == Op::constant &&
           function_[value.operands[1]].immediate == 32;
  }

  /// The given name of its first operand, seen through a read or the shift of a high half.
  std::string subject_of(const Instruction& value) const {
    if (value.operands.empty()) {
      return "";
    }
    const Instruction& first = function_[value.operands[0]];
    const bool is_seen_through =
        first.name.empty() && (first.op == Op::read || is_high_half(first));
    return given_name(is_seen_through ? first.operands[0] : value.operands[0]);
  }

  Pattern conversion_pattern(const Instruction& value) const {
    const Instruction& source = function_[value.operands[0]];
    const DType from = source.type.scalar;
    if (value.op == Op::bit_cast && is_float(from)) {
      return {"{}_bits", "bits"};
    }
    if (is_integer(from) && size_of(from) == 8 && value.type.scalar == DType::u32) {
      return is_high_half(source) ? Pattern{"{}_high", "high"} : Pattern{"{}_low", "low"};
    }
    return {"{}_" + name_of(value.type), "converted"};
  }

  /// A function that stands for an operation, as add_u64 does, is named as that would be.
  Pattern call_pattern(const Instruction& call) const {
    const std::string& name = program_.functions[call.immediate].name;
    const std::string stem = without_dtype(name);
    for (const ir::OpInfo& op : ir::op_table()) {
      if (op.name == stem && op.kind == ir::OpKind::arithmetic) {
        return pattern_for(op.op);
      }
    }
    const bool is_free = stem != name && stem.find('_') != std::string::npos;
    const std::string alone = is_free ? stem : stem + "_result";
    return {call.operands.size() == 1 ? stem + "_{}" : alone, alone};
  }

  Pattern pattern_of(const Instruction& value) const {
    if (value.op == Op::call && value.type != Type{DType::boolean}) {
      return call_pattern(value);
    }
    if (value.op == Op::load || value.op == Op::load_shared) {
      return {array_name(value) + "_value", array_name(value) + "_value"};
    }
    if (value.type == Type{DType::boolean} && value.op != Op::read) {
      return {"condition", "condition"};
    }
    if (value.op == Op::mul && value.operands[0] == value.operands[1]) {
      return {"{}_squared", "square"};
    }
    const bool is_conversion = ir::info(value.op).kind == ir::OpKind::conversion;
    return is_conversion ? conversion_pattern(value) : pattern_for(value.op);
  }

  const ir::Program& program_;
  const ir::Function& function_;
  std::vector<std::string> names_;
};

}  // namespace

std::vector<std::string> suggest_names(const ir::Program& program, const ir::Function& function) {
  return Namer(program, function).run();
}

}  // namespace variate::codegen
