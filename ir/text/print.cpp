#include "variate/ir/text/print.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "variate/ir/core/bits.hpp"
#include "variate/ir/core/evaluate.hpp"
#include "variate/ir/core/half.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::ir {
namespace {

std::string label(std::string_view name) {
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  };
  return !name.empty() && std::ranges::all_of(name, is_plain) ? std::string(name) : in_quotes(name);
}

/// The name of one of `items`, with a number where an earlier one has the same name.
template <class Item>
std::string label(const std::vector<Item>& items, std::size_t index) {
  const std::string& name = items[index].name;
  const auto earlier = std::ranges::count(std::span(items).first(index), name, &Item::name);
  return earlier == 0 ? label(name) : fmt::format("{}.{}", label(name), earlier + 1);
}

std::string_view access_word(Access access) {
  switch (access) {
    case Access::read: return "in ";
    case Access::write: return "out ";
    case Access::read_write: return "inout ";
    case Access::scalar: break;
  }
  return "";
}

std::string_view atomic_word(Atomic atomic) {
  if (const std::optional<Op> op = operator_of(atomic)) {
    return info(*op).name;
  }
  return atomic == Atomic::exchange ? "exchange" : "compare_exchange";
}

class Printer {
 public:
  Printer(const Program& program, Tags tags) : program_(program), tags_(tags) {}

  std::string run() {
    for (const std::string& note : program_.notes) {
      const std::string escaped = in_quotes(note);
      line("// " + escaped.substr(1, escaped.size() - 2));
    }
    for (std::size_t index = 0; index < program_.tables.size(); ++index) {
      print_table(index);
    }
    for (std::size_t index = 0; index < program_.functions.size(); ++index) {
      print_function(index);
    }
    print_kernel();
    return std::move(text_);
  }

 private:
  void line(std::string_view content) {
    text_ += fmt::format("{:{}}{}\n", "", 2 * depth_, content);
  }

  void print_table(std::size_t index) {
    const Table& table = program_.tables[index];
    line(fmt::format("table {}: {}[{}] {{", label(program_.tables, index), name_of(table.row),
                     table.rows()));
    const std::size_t per_line = table.row.is_line() ? table.row.width : 8;
    std::vector<std::string> items;
    for (std::size_t k = 0; k < table.bits.size(); ++k) {
      items.push_back(print_scalar(table.row.scalar, table.bits[k]));
      if (items.size() == per_line || k + 1 == table.bits.size()) {
        line(fmt::format("  {}", fmt::join(items, ", ")));
        items.clear();
      }
    }
    line("}\n");
  }

  void print_function(std::size_t index) {
    const Function& function = program_.functions[index];
    std::vector<std::string> inputs;
    inputs.reserve(function.inputs.size());
    for (std::size_t k = 0; k < function.inputs.size(); ++k) {
      inputs.push_back(label(function.inputs, k) + ": " + name_of(function.inputs[k].type));
    }
    line(fmt::format("function {}({}) -> {} {{", label(program_.functions, index),
                     fmt::join(inputs, ", "), name_of(function.result_type())));
    print_region(function, function.body);
    line("  return " + operand(function, *function.result));
    line("}\n");
  }

  void print_kernel() {
    std::vector<std::string> parameters;
    for (std::size_t k = 0; k < program_.parameters.size(); ++k) {
      const Parameter& parameter = program_.parameters[k];
      parameters.push_back(fmt::format("{}: {}{}", label(program_.parameters, k),
                                       access_word(parameter.access), name_of(parameter.dtype)));
    }
    line(fmt::format("kernel {}({}) workgroup_size={} math={} {{", label(program_.name()),
                     fmt::join(parameters, ", "), program_.workgroup_size,
                     program_.math == Math::exact ? "exact" : "fast"));
    for (std::size_t k = 0; k < program_.shared.size(); ++k) {
      line(fmt::format("  shared {}: {}[{}]", label(program_.shared, k),
                       name_of(program_.shared[k].dtype), program_.shared[k].size));
    }
    print_region(program_.kernel, program_.kernel.body);
    line("}");
  }

  void print_region(const Function& function, const Region& region) {
    ++depth_;
    for (const ValueId id : region) {
      if (!is_leaf(function[id].op)) {
        print_instruction(function, id);
      }
    }
    --depth_;
  }

  void print_instruction(const Function& function, ValueId id) {
    const Instruction& instruction = function[id];
    std::vector<std::string> items;
    if (std::string subject = immediate(instruction); !subject.empty()) {
      items.push_back(std::move(subject));
    }
    for (const ValueId used : instruction.operands) {
      items.push_back(operand(function, used));
    }
    std::string text(info(instruction.op).name);
    if (!items.empty()) {
      text += fmt::format(" {}", fmt::join(items, ", "));
    }
    if (instruction.type != Type::none()) {
      text = fmt::format("{}: {} = {}", operand(function, id), name_of(instruction.type), text);
    }
    const std::string tag = origin_tag(instruction.where, tags_);
    if (instruction.regions.empty()) {
      line(text + tag);
      return;
    }
    line(text + " {" + tag);
    print_region(function, instruction.regions[0]);
    if (instruction.op == Op::if_ && !instruction.regions[1].empty()) {
      line("} else {");
      print_region(function, instruction.regions[1]);
    }
    line("}");
  }

  std::string immediate(const Instruction& instruction) const {
    const Op op = instruction.op;
    const u64 number = instruction.immediate;
    if (uses_buffer(op) || uses_shared_array(op)) {
      const std::string array =
          uses_buffer(op) ? label(program_.parameters, number) : label(program_.shared, number);
      const bool is_atomic = info(op).kind == OpKind::atomic;
      if (is_atomic) {
        return fmt::format("{} {}", atomic_word(instruction.atomic), array);
      }
      return instruction.is_aligned ? "aligned " + array : array;
    }
    if (info(op).kind == OpKind::subgroup) {
      return fmt::format("width={}", number);
    }
    if (op == Op::lookup || op == Op::call) {
      return op == Op::call ? label(program_.functions, number) : label(program_.tables, number);
    }
    if (op == Op::aes_round) {
      return number != 0 ? "last" : "";
    }
    return op == Op::extract ? fmt::format("[{}]", number) : "";
  }

  /// Leaves are printed where they are used.
  std::string operand(const Function& function, ValueId id) const {
    const Instruction& value = function[id];
    const u64 number = value.immediate;
    if (!is_leaf(value.op)) {
      return fmt::format("%{}{}", value.name.empty() ? "" : label(value.name) + ".", id);
    }
    if (value.op == Op::constant) {
      const bool is_hex = is_unsigned(value.type.scalar) && number > 0xffff;
      return is_hex ? fmt::format("{:#x}", number) : print_scalar(value.type.scalar, number);
    }
    if (value.op == Op::argument || value.op == Op::buffer_size) {
      return label(program_.parameters, number) + (value.op == Op::argument ? "" : ".size");
    }
    return value.op == Op::input ? label(function.inputs, number)
                                 : std::string(info(value.op).name);
  }

  const Program& program_;
  Tags tags_;
  std::string text_;
  int depth_ = 0;
};

}  // namespace

std::string print(const Program& program, Tags tags) {
  return Printer(program, tags).run();
}

std::string print_scalar(DType dtype, u64 bits) {
  if (is_narrow_float(dtype)) {
    return fmt::to_string(widen(dtype, static_cast<u32>(bits)));
  }
  if (is_float(dtype)) {
    return dtype == DType::f32 ? fmt::to_string(from_bits<float>(bits))
                               : fmt::to_string(from_bits<double>(bits));
  }
  if (dtype == DType::boolean) {
    return bits != 0 ? "true" : "false";
  }
  return is_signed(dtype) ? fmt::to_string(sign_extend(dtype, bits)) : fmt::to_string(bits);
}

}  // namespace variate::ir
