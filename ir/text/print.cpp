#include "variate/ir/text/print.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "variate/ir/core/bits.hpp"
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
    default: return "";
  }
}

std::string atomic_word(const Instruction& instruction) {
  constexpr std::array words = {"add ", "min ", "max ",      "and ",
                                "or ",  "xor ", "exchange ", "compare_exchange "};
  return words.at(static_cast<std::size_t>(instruction.atomic));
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
      if (info(function[id].op).kind != OpKind::leaf) {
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
    switch (instruction.op) {
      case Op::extract: return fmt::format("[{}]", instruction.immediate);
      case Op::lookup: return label(program_.tables, instruction.immediate);
      case Op::call: return label(program_.functions, instruction.immediate);
      case Op::load:
      case Op::store: return label(program_.parameters, instruction.immediate);
      case Op::load_shared:
      case Op::store_shared: return label(program_.shared, instruction.immediate);
      case Op::atomic:
        return atomic_word(instruction) + label(program_.parameters, instruction.immediate);
      case Op::atomic_shared:
        return atomic_word(instruction) + label(program_.shared, instruction.immediate);
      default: return "";
    }
  }

  /// Leaves are printed where they are used.
  std::string operand(const Function& function, ValueId id) const {
    const Instruction& value = function[id];
    const DType dtype = value.type.scalar;
    switch (value.op) {
      case Op::constant:
        if (is_unsigned(dtype) && value.immediate > 0xffff) {
          return fmt::format("{:#x}", value.immediate);
        }
        return print_scalar(dtype, value.immediate);
      case Op::argument: return label(program_.parameters, value.immediate);
      case Op::buffer_size: return label(program_.parameters, value.immediate) + ".size";
      case Op::input: return label(function.inputs, value.immediate);
      case Op::workgroup_index:
      case Op::local_index: return std::string(info(value.op).name);
      default: return fmt::format("%{}{}", value.name.empty() ? "" : label(value.name) + ".", id);
    }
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
  switch (dtype) {
    case DType::boolean: return bits != 0 ? "true" : "false";
    case DType::f16: return fmt::to_string(to_float(from_bits<f16>(bits)));
    case DType::bf16: return fmt::to_string(to_float(from_bits<bf16>(bits)));
    case DType::f32: return fmt::to_string(from_bits<float>(bits));
    case DType::f64: return fmt::to_string(from_bits<double>(bits));
    default:
      return is_signed(dtype) ? fmt::to_string(sign_extend(dtype, bits)) : fmt::to_string(bits);
  }
}

}  // namespace variate::ir
