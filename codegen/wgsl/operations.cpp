#include "variate/codegen/wgsl/operations.hpp"

#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "variate/ir/core/bits.hpp"

namespace variate::codegen::wgsl {
namespace {

using ir::Op;

constexpr std::string_view components = "xyzw";

Expression number(const std::string& text) {
  return {text, text.starts_with('-') ? Form::prefix : Form::primary};
}

/// A compiler may read the digits as an f64 first, and may flush a subnormal or drop a zero's sign.
Expression real_literal(u64 bits) {
  const auto value = ir::from_bits<float>(bits);
  const std::string digits = fmt::format("{}", value);
  double wide = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), wide);
  const bool is_safe =
      std::isnormal(value) && std::abs(value) < 0x1p127F && static_cast<float>(wide) == value;
  if (!is_safe && bits != 0) {
    return invoke("f32_from_bits", {literal(DType::u32, bits, Radix::hex)});
  }
  const std::string text = real_digits(value);
  return number(text.find('p') == std::string::npos ? text : text + "f");
}

std::string select_name(Type type) {
  return type.width > longest_vector ? "select_" + name_of(type) : "select";
}

Definition define_select(Type type) {
  return {select_name(type), fmt::format("fn {0}(no: {1}, yes: {1}, condition: bool) -> {1} {{\n"
                                         "  if (condition) {{ return yes; }}\n"
                                         "  return no;\n"
                                         "}}\n",
                                         select_name(type), type_name(type))};
}

std::vector<Definition> define_helpers() {
  std::vector<Definition> helpers = {
      {"f32_from_bits",
       "// A constant expression may not be infinite or NaN.\n"
       "fn f32_from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }\n"},
      {"rem_i32",
       "// Vulkan leaves % undefined on negative operands, and naga passes it on.\n"
       "fn rem_i32(a: i32, b: i32) -> i32 { return select(a - a / b * b, 0i, b == 0i); }\n"},
      {"rotl_u32",
       "fn rotl_u32(x: u32, n: u32) -> u32 {\n"
       "  return (x << (n & 31u)) | (x >> ((32u - n) & 31u));\n"
       "}\n"},
      {"rotl_i32",
       "fn rotl_i32(x: i32, n: i32) -> i32 { return i32(rotl_u32(u32(x), u32(n))); }\n"},
      {"barrier",
       "fn barrier() {\n"
       "  storageBarrier();\n"
       "  workgroupBarrier();\n"
       "}\n"}};
  for (const DType dtype : {DType::boolean, DType::i32, DType::u32, DType::f32}) {
    for (int width = longest_vector + 1; width <= 2 * max_line_size; ++width) {
      helpers.push_back(define_select({dtype, width}));
    }
  }
  return helpers;
}

/// A constant count past the width is an error in WGSL, and naga does not mask the others.
Expression shift_count(DType dtype, const Expression& count) {
  if (count.constant) {
    return literal(DType::u32, *count.constant & 31, Radix::decimal);
  }
  const Expression word = dtype == DType::u32 ? count : invoke("u32", {count});
  return count.at_most < 32 ? word : infix(word, "&", {"31u"});
}

/// At run time WGSL divides as the IR does, but a constant zero is an error.
Expression divide(Op op, DType dtype, const Expression& a, const Expression& b) {
  if (is_integer(dtype) && b.constant == 0U) {
    return op == Op::div ? a : infix(a, "&", b);
  }
  if (op == Op::rem && dtype == DType::i32) {
    return invoke("rem_i32", {a, b});
  }
  return infix(a, ir::info(op).symbol, b);
}

Expression logic(Op op, std::span<const Expression> x) {
  switch (op) {
    case Op::bit_not: return prefix("!", x[0]);
    case Op::bit_xor: return infix(x[0], "!=", x[1]);
    // Not && and ||, which are branches.
    default: return infix(x[0], ir::info(op).symbol, x[1]);
  }
}

/// Whether `elements` starts with all the components of one vector, in their order.
bool starts_with_vector(std::span<const Expression> elements) {
  const auto width = static_cast<std::size_t>(elements[0].whole_width);
  if (width == 0 || width > elements.size()) {
    return false;
  }
  for (std::size_t k = 0; k < width; ++k) {
    const Expression& x = elements[k];
    if (x.symbol != "." || x.left != elements[0].left || x.right != components.substr(k, 1)) {
      return false;
    }
  }
  return true;
}

Expression make_vector(std::span<const Expression> elements) {
  const std::string constructor = fmt::format("vec{}", elements.size());
  std::vector<Expression> parts;
  while (!elements.empty()) {
    const bool is_whole = starts_with_vector(elements);
    parts.push_back(is_whole ? Expression{elements[0].left} : elements[0]);
    elements = elements.subspan(is_whole ? elements[0].whole_width : 1);
  }
  return parts.size() == 1 ? parts[0] : invoke(constructor, parts);
}

}  // namespace

std::string type_name(Type type) {
  const std::string_view scalar = name_of(type.scalar);
  if (type.width > longest_vector) {
    return fmt::format("array<{}, {}>", scalar, type.width);
  }
  if (type.is_line()) {
    return type.scalar == DType::boolean ? fmt::format("vec{}<bool>", type.width)
                                         : fmt::format("vec{}{}", type.width, scalar[0]);
  }
  // Only an index is still a u64, and it fits in 32 bits.
  return std::string(type.scalar == DType::u64 ? "u32" : scalar);
}

Expression literal(DType dtype, u64 bits, Radix radix) {
  switch (dtype) {
    case DType::boolean: return {bits != 0 ? "true" : "false"};
    case DType::f32: return real_literal(bits);
    case DType::i32:
      // The minus is not part of a literal, and the rest of the smallest one does not fit.
      return bits == 0x8000'0000 ? Expression{"i32(-2147483648)"}
                                 : number(fmt::format("{}i", ir::from_bits<i32>(bits)));
    default: return {radix == Radix::hex ? fmt::format("{:#x}u", bits) : fmt::format("{}u", bits)};
  }
}

Expression operation(const ir::Instruction& instruction, DType operand,
                     std::span<const Expression> x) {
  const Type type = instruction.type;
  const ir::OpInfo& op = ir::info(instruction.op);
  if (type.scalar == DType::boolean && op.kind == ir::OpKind::arithmetic) {
    return logic(op.op, x);
  }
  switch (op.op) {
    case Op::workgroup_index: return {"workgroup_index"};
    case Op::local_index: return {"local_index"};
    case Op::div:
    case Op::rem: return divide(op.op, operand, x[0], x[1]);
    case Op::neg: return operand == DType::u32 ? infix({"0u"}, "-", x[0]) : prefix("-", x[0]);
    case Op::bit_not: return prefix("~", x[0]);
    case Op::shl:
    case Op::shr: return infix(x[0], op.symbol, shift_count(operand, x[1]));
    case Op::rotl: return invoke("rotl_" + type_name(type), x);
    case Op::leading_zeros: return invoke("countLeadingZeros", x);
    case Op::popcount: return invoke("countOneBits", x);
    case Op::convert: return type.scalar == DType::u64 ? x[0] : invoke(type_name(type), x);
    case Op::bit_cast: return invoke(fmt::format("bitcast<{}>", type_name(type)), x);
    case Op::select: return invoke(select_name(type), {x[2], x[1], x[0]});
    case Op::make_line: return type.width > longest_vector ? invoke("array", x) : make_vector(x);
    case Op::extract: return element_of(x[0], instruction.immediate);
    default: return op.symbol.empty() ? invoke(op.name, x) : infix(x[0], op.symbol, x[1]);
  }
}

Expression element_of(const Expression& line, u64 place) {
  return line.width > longest_vector ? subscript(line, {std::to_string(place)})
                                     : member(line, components.substr(place, 1));
}

std::span<const Definition> prelude() {
  static const auto& helpers = *new std::vector<Definition>(define_helpers());
  return helpers;
}

}  // namespace variate::codegen::wgsl
