#include "variate/codegen/wgsl/operations.hpp"

#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "variate/ir/core/bits.hpp"
#include "variate/ir/core/operator_table.hpp"

namespace variate::codegen::wgsl {
namespace {

using ir::Op;
using Operands = std::span<const Expression>;

constexpr std::string_view components = "xyzw";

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
      {"high_u32",
       "fn high_u32(a: u32, b: u32) -> u32 { return u32((u64(a) * u64(b)) >> 32u); }\n"},
      {"high_i32",
       "fn high_i32(a: i32, b: i32) -> i32 { return i32((i64(a) * i64(b)) >> 32u); }\n"},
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

Expression plain(Op op, DType /*dtype*/, Operands x) {
  return with_symbol(ir::info(op).symbol, x);
}

Expression built_in(Op op, DType /*dtype*/, Operands x) {
  return invoke(ir::info(op).name, x);
}

/// A constant count past the width is an error in WGSL, and naga does not mask the others.
Expression shift(Op op, DType dtype, Operands x) {
  const std::string_view symbol = ir::info(op).symbol;
  if (x[1].constant) {
    return infix(x[0], symbol, literal(DType::u32, *x[1].constant & 31, Radix::decimal));
  }
  const Expression count = dtype == DType::u32 ? x[1] : invoke("u32", {x[1]});
  return infix(x[0], symbol, x[1].at_most < 32 ? count : infix(count, "&", {"31u"}));
}

/// At run time WGSL divides as the IR does, but a constant zero is an error.
Expression divide(Op op, DType dtype, Operands x) {
  if (is_integer(dtype) && x[1].constant == 0U) {
    return op == Op::div ? x[0] : infix(x[0], "&", x[1]);
  }
  return op == Op::rem && dtype == DType::i32 ? invoke("rem_i32", x) : plain(op, dtype, x);
}

Expression negate(Op /*op*/, DType dtype, Operands x) {
  return dtype == DType::u32 ? infix({"0u"}, "-", x[0]) : prefix("-", x[0]);
}

Expression xor_or_not(Op op, DType dtype, Operands x) {
  return dtype == DType::boolean ? with_symbol(op == Op::bit_not ? "!" : "!=", x)
                                 : plain(op, dtype, x);
}

constexpr ir::OperatorTable<Expression (*)(Op, DType, Operands)> spellings = {
    {Op::add, plain},
    {Op::sub, plain},
    {Op::mul, plain},
    {Op::div, divide},
    {Op::rem, divide},
    {Op::mul_hi,
     [](Op, DType dtype, Operands x) { return invoke("high_" + type_name({dtype}), x); }},
    {Op::min, built_in},
    {Op::max, built_in},
    {Op::neg, negate},
    {Op::abs, built_in},
    {Op::fma, built_in},
    {Op::sqrt, built_in},
    {Op::floor, built_in},
    {Op::round, built_in},
    {Op::bit_and, plain},  // For bools too, since && and || are branches.
    {Op::bit_or, plain},
    {Op::bit_xor, xor_or_not},
    {Op::bit_not, xor_or_not},
    {Op::shl, shift},
    {Op::shr, shift},
    {Op::rotl, [](Op, DType dtype, Operands x) { return invoke("rotl_" + type_name({dtype}), x); }},
    {Op::leading_zeros, [](Op, DType, Operands x) { return invoke("countLeadingZeros", x); }},
    {Op::popcount, [](Op, DType, Operands x) { return invoke("countOneBits", x); }},
    {Op::eq, plain},
    {Op::ne, plain},
    {Op::lt, plain},
    {Op::le, plain},
    {Op::gt, plain},
    {Op::ge, plain},
};

/// Whether `elements` starts with all the components of one vector, in their order.
bool starts_with_vector(std::span<const Expression> elements) {
  const auto width = static_cast<std::size_t>(elements[0].source_width);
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
    const bool is_vector = starts_with_vector(elements);
    parts.push_back(is_vector ? Expression{elements[0].left} : elements[0]);
    elements = elements.subspan(is_vector ? elements[0].source_width : 1);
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
  if (dtype == DType::boolean) {
    return {bits != 0 ? "true" : "false"};
  }
  if (dtype == DType::i32) {
    // The minus is not part of a literal, and the rest of the smallest one does not fit.
    return bits == 0x8000'0000 ? Expression{"i32(-2147483648)"}
                               : number(fmt::format("{}i", ir::from_bits<i32>(bits)));
  }
  if (dtype == DType::f32) {
    return real_literal(bits);
  }
  return {radix == Radix::hex ? fmt::format("{:#x}u", bits) : fmt::format("{}u", bits)};
}

Expression operation(const ir::Instruction& instruction, DType operand, Operands x) {
  const Op op = instruction.op;
  const Type type = instruction.type;
  if (op == Op::workgroup_index || op == Op::local_index) {
    return {std::string(ir::info(op).name)};
  }
  if (op == Op::convert) {
    return type.scalar == DType::u64 ? x[0] : invoke(type_name(type), x);
  }
  if (op == Op::bit_cast) {
    return invoke(fmt::format("bitcast<{}>", type_name(type)), x);
  }
  if (op == Op::select) {
    return invoke(select_name(type), {x[2], x[1], x[0]});
  }
  if (op == Op::make_line) {
    return type.width > longest_vector ? invoke("array", x) : make_vector(x);
  }
  return op == Op::extract ? element_of(x[0], instruction.immediate)
                           : spellings[op](op, operand, x);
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
