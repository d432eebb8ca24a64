#include "variate/codegen/c_like/value_names.hpp"

#include <map>

#include <fmt/core.h>

namespace variate::codegen {
namespace {

using ir::Instruction;
using ir::Op;
using ir::OpKind;
using ir::ValueId;

/// How to name a result after its operand `{}`, and what to call it if that has no name.
struct Pattern {
  std::string with_subject;
  std::string alone;
};

/// Names are only a courtesy to the reader, so an opcode needs no row here.
Pattern pattern_for(Op op) {
  static const auto& patterns = *new std::map<Op, Pattern>{
      {Op::add, {"{}_sum", "sum"}},           {Op::sub, {"difference", "difference"}},
      {Op::mul, {"{}_scaled", "product"}},    {Op::mul_hi, {"{}_scaled", "product"}},
      {Op::div, {"quotient", "quotient"}},    {Op::rem, {"remainder", "remainder"}},
      {Op::min, {"least", "least"}},          {Op::max, {"greatest", "greatest"}},
      {Op::neg, {"minus_{}", "negated"}},     {Op::abs, {"abs_{}", "magnitude"}},
      {Op::fma, {"total", "total"}},          {Op::sqrt, {"sqrt_{}", "root"}},
      {Op::floor, {"{}_rounded", "rounded"}}, {Op::round, {"{}_rounded", "rounded"}},
      {Op::bit_and, {"{}_masked", "masked"}}, {Op::bit_or, {"merged", "merged"}},
      {Op::bit_xor, {"mixed", "mixed"}},      {Op::bit_not, {"not_{}", "inverted"}},
      {Op::shl, {"{}_shifted", "shifted"}},   {Op::shr, {"{}_shifted", "shifted"}},
      {Op::rotl, {"{}_rotated", "rotated"}},  {Op::leading_zeros, {"zeros", "zeros"}},
      {Op::popcount, {"ones", "ones"}},       {Op::select, {"chosen", "chosen"}},
      {Op::make_line, {"line", "line"}},      {Op::lookup, {"row", "row"}},
      {Op::read, {"old_{}", "old"}},          {Op::local, {"state", "state"}},
      {Op::shuffle, {"other_{}", "other"}},   {Op::ballot, {"votes", "votes"}},
      {Op::atomic, {"previous", "previous"}}, {Op::atomic_shared, {"previous", "previous"}},
  };
  return patterns.contains(op) ? patterns.at(op) : Pattern{"value", "value"};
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
    if (value.op == Op::argument) {
      return program_.parameters[value.immediate].name;
    }
    if (value.op == Op::input) {
      return function_.inputs[value.immediate].name;
    }
    const bool is_index = value.op == Op::workgroup_index || value.op == Op::local_index;
    return is_index ? std::string(ir::info(value.op).name) : value.name;
  }

  void offer(ValueId id, const std::string& name) {
    if (names_[id].empty() && !ir::is_read(function_[id].op)) {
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
    } else if (ir::info(user.op).kind == OpKind::store) {
      offer(unconverted(operands[0]), program_.array_name(user) + "_index");
      name_stored(operands[1]);
    } else if (ir::info(user.op).kind == OpKind::load) {
      offer(unconverted(operands[0]), program_.array_name(user) + "_index");
    }
  }

  /// An index is widened on its way to an access, in a target that spells that as nothing.
  ValueId unconverted(ValueId id) const {
    const Instruction& value = function_[id];
    const bool is_widened = value.op == Op::convert && value.type.scalar == DType::u64;
    return is_widened ? value.operands[0] : id;
  }

  bool is_high_half(const Instruction& value) const {
    return value.op == Op::shr && function_.constant_bits(value.operands[1]) == 32U;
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
      if (op.name == stem && op.kind == OpKind::arithmetic) {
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
    if (ir::info(value.op).kind == OpKind::load) {
      return {program_.array_name(value) + "_value", program_.array_name(value) + "_value"};
    }
    if (value.type == Type{DType::boolean} && value.op != Op::read) {
      return {"condition", "condition"};
    }
    if (value.op == Op::mul && value.operands[0] == value.operands[1]) {
      return {"{}_squared", "square"};
    }
    const bool is_conversion = ir::info(value.op).kind == OpKind::conversion;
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
