// How CUDA C++ spells pure operations. Each result has exactly the instruction's type, never a
// promoted one, and is defined for all operands.

#include <algorithm>

#include <fmt/core.h>

#include "variate/codegen/cuda/dialect.hpp"
#include "variate/codegen/cuda/literals.hpp"
#include "variate/ir/core/bits.hpp"
#include "variate/ir/core/operator_table.hpp"

namespace variate::codegen {
namespace {

using cuda::type_name;
using ir::Op;
using Operands = std::span<const Expression>;

Expression cast(DType to, const Expression& x) {
  return invoke(type_name({to}), {x});
}

bool is_narrow(DType dtype) {
  return size_of(dtype) < 4;
}

/// C's own operator.
Expression plain(Op op, DType /*dtype*/, Operands x) {
  return with_symbol(ir::info(op).symbol, x);
}

/// The low bits of an integer of 32 or 64 bits.
Expression narrowed(DType dtype, const Expression& x) {
  return is_narrow(dtype) ? invoke(fmt::format("wrap_{}", name_of(dtype)), {x}) : cast(dtype, x);
}

/// Undoes the promotion to int.
Expression unpromoted(DType dtype, const Expression& x) {
  return is_narrow(dtype) ? narrowed(dtype, x) : x;
}

/// C's own operator, with the result brought back to its dtype.
Expression truncated(Op op, DType dtype, Operands x) {
  return unpromoted(dtype, plain(op, dtype, x));
}

Expression shift_count(DType dtype, const Expression& count) {
  const int mask = bits_of(dtype) - 1;
  if (count.constant) {
    return {std::to_string(*count.constant & mask)};
  }
  return count.at_most <= static_cast<u64>(mask) ? count
                                                 : infix(count, "&", {std::to_string(mask)});
}

Expression shift(Op op, DType dtype, Operands x) {
  const Expression count = shift_count(dtype, x[1]);
  if (op == Op::shl && is_signed(dtype)) {
    return cast(dtype, infix(cast(unsigned_like(dtype), x[0]), "<<", count));
  }
  return unpromoted(dtype, infix(x[0], ir::info(op).symbol, count));
}

bool is_safe_divisor(DType dtype, const Expression& divisor) {
  const std::optional<u64> bits = divisor.constant;
  return bits && *bits != 0 && !(is_signed(dtype) && *bits == ir::all_ones(dtype));
}

/// A helper, applied to narrow operands in 32 bits.
Expression promoted_call(const std::string& helper, DType dtype, Operands x) {
  return unpromoted(dtype, invoke(is_narrow(dtype) ? helper + "<int>" : helper, x));
}

Expression wrapping(Op op, DType dtype, Operands x) {
  // Of the operations on promoted values, only this one can overflow an int.
  if (op == Op::mul && dtype == DType::u16) {
    return narrowed(dtype, infix(cast(DType::u32, x[0]), "*", x[1]));
  }
  if (is_narrow(dtype) || is_unsigned(dtype)) {
    return truncated(op, dtype, x);
  }
  return invoke(fmt::format("wrapping_{}", ir::info(op).name), x);
}

Expression divide(Op op, DType dtype, Operands x) {
  const std::string helper = fmt::format("total_{}", ir::info(op).name);
  return is_safe_divisor(dtype, x[1]) ? truncated(op, dtype, x) : promoted_call(helper, dtype, x);
}

Expression absolute(Op /*op*/, DType dtype, Operands x) {
  return is_signed(dtype) ? promoted_call("wrapping_abs", dtype, x) : x[0];
}

Expression min_or_max(Op op, DType dtype, Operands x) {
  const std::string name(ir::info(op).name);
  return is_narrow(dtype) ? narrowed(dtype, invoke("promoted_" + name, x)) : invoke(name, x);
}

/// A function of the prelude, such as rotl_u32.
Expression helper(Op op, DType dtype, Operands x) {
  return invoke(fmt::format("{}_{}", ir::info(op).name, name_of(dtype)), x);
}

/// For all but integers, the spelling is a function's name or an operator's symbol.
struct Spellings {
  Expression (*for_integers)(Op, DType, Operands);
  std::string_view for_f32 = {};
  std::string_view for_f64 = for_f32;
  std::string_view for_bools = {};
};

constexpr ir::OperatorTable<Spellings> spellings = {
    {Op::add, {wrapping, "+"}},
    {Op::sub, {wrapping, "-"}},
    {Op::mul, {wrapping, "*"}},
    {Op::div, {divide, "/"}},
    {Op::rem, {divide}},
    {Op::mul_hi, {helper}},
    {Op::min, {min_or_max, "min"}},
    {Op::max, {min_or_max, "max"}},
    {Op::neg, {wrapping, "-"}},
    {Op::abs, {absolute, "fabsf", "fabs"}},
    {Op::fma, {nullptr, "fmaf", "fma"}},
    {Op::sqrt, {nullptr, "sqrtf", "sqrt"}},
    {Op::floor, {nullptr, "floorf", "floor"}},
    {Op::round, {nullptr, "rintf", "rint"}},
    {Op::bit_and, {.for_integers = truncated, .for_bools = "&&"}},
    {Op::bit_or, {.for_integers = truncated, .for_bools = "||"}},
    {Op::bit_xor, {.for_integers = truncated, .for_bools = "!="}},
    {Op::bit_not, {.for_integers = truncated, .for_bools = "!"}},
    {Op::shl, {shift}},
    {Op::shr, {shift}},
    {Op::rotl, {helper}},
    {Op::leading_zeros, {helper}},
    {Op::popcount, {helper}},
    {Op::eq, {plain, "==", "==", "=="}},
    {Op::ne, {plain, "!=", "!=", "!="}},
    {Op::lt, {plain, "<"}},
    {Op::le, {plain, "<="}},
    {Op::gt, {plain, ">"}},
    {Op::ge, {plain, ">="}},
};

Expression spell_operator(Op op, DType dtype, Operands x) {
  const Spellings& row = spellings[op];
  if (is_integer(dtype)) {
    return row.for_integers(op, dtype, x);
  }
  const std::string_view for_float = dtype == DType::f32 ? row.for_f32 : row.for_f64;
  const std::string_view text = is_float(dtype) ? for_float : row.for_bools;
  const bool is_name = text.front() >= 'a' && text.front() <= 'z';
  return is_name ? invoke(text, x) : with_symbol(text, x);
}

Expression convert(DType to, DType from, const Expression& x) {
  if (is_half(to) || is_half(from) || (is_float(from) && is_integer(to))) {
    return to == from ? x : invoke(fmt::format("{}_to_{}", name_of(from), name_of(to)), {x});
  }
  return is_integer(to) && !is_narrow(from) ? narrowed(to, x) : cast(to, x);
}

Expression bit_cast(DType to, DType from, const Expression& x) {
  if (to == from) {
    return x;
  }
  if (to == DType::f32) {
    return invoke(is_signed(from) ? "__int_as_float" : "__uint_as_float", {x});
  }
  if (from == DType::f32) {
    return invoke(is_signed(to) ? "__float_as_int" : "__float_as_uint", {x});
  }
  if (to == DType::f64) {
    return invoke("__longlong_as_double", {x});
  }
  if (from == DType::f64) {
    const Expression bits = invoke("__double_as_longlong", {x});
    return is_signed(to) ? bits : cast(to, bits);
  }
  return cast(to, x);
}

/// Compilers make branches of nested conditionals, where a function's arguments are all computed.
Expression select(Operands x) {
  const bool is_nested = std::ranges::any_of(x.subspan(1), [](const Expression& choice) {
    return choice.text.find('?') != std::string::npos ||
           choice.text.find("select(") != std::string::npos;
  });
  return is_nested ? invoke("select", x) : conditional(x[0], x[1], x[2]);
}

}  // namespace

Expression CudaDialect::operation(const ir::Instruction& instruction, DType operand,
                                  Operands operands) const {
  const Op op = instruction.op;
  const Type type = instruction.type;
  if (op == Op::workgroup_index || op == Op::local_index) {
    return {op == Op::local_index ? "threadIdx.x" : "blockIdx.x"};
  }
  if (ir::info(op).kind == ir::OpKind::subgroup) {
    return invoke(fmt::format("{}<{}>", ir::info(op).name, instruction.immediate), operands);
  }
  if (op == Op::make_line) {
    return {type_name(type) + "{" + comma_list(operands) + "}"};
  }
  if (op == Op::extract) {
    return subscript(operands[0], {std::to_string(instruction.immediate)});
  }
  if (op == Op::convert || op == Op::bit_cast) {
    return (op == Op::convert ? convert : bit_cast)(type.scalar, operand, operands[0]);
  }
  return op == Op::select ? select(operands) : spell_operator(op, operand, operands);
}

}  // namespace variate::codegen
