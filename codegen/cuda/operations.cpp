#include "variate/codegen/cuda/operations.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/codegen/cuda/literals.hpp"
#include "variate/ir/core/bits.hpp"

namespace variate::codegen::cuda {
namespace {

using ir::Op;
using Operands = std::span<const Expression>;

Expression cast(DType to, const Expression& x) {
  return invoke(type_name({to}), {x});
}

bool is_narrow(DType dtype) {
  return size_of(dtype) < 4;
}

/// C's own operator.
Expression plain(Op op, Operands x) {
  const std::string_view symbol = ir::info(op).symbol;
  return x.size() == 1 ? prefix(symbol, x[0]) : infix(x[0], symbol, x[1]);
}

/// The low bits of an integer of 32 or 64 bits.
Expression narrowed(DType dtype, const Expression& x) {
  return is_narrow(dtype) ? invoke(fmt::format("wrap_{}", name_of(dtype)), {x}) : cast(dtype, x);
}

/// Undoes the promotion to int.
Expression unpromoted(DType dtype, const Expression& x) {
  return is_narrow(dtype) ? narrowed(dtype, x) : x;
}

Expression bool_operation(Op op, Operands x) {
  switch (op) {
    case Op::bit_and: return infix(x[0], "&&", x[1]);
    case Op::bit_or: return infix(x[0], "||", x[1]);
    case Op::bit_xor: return infix(x[0], "!=", x[1]);
    default: return prefix("!", x[0]);
  }
}

Expression real_operation(Op op, DType dtype, Operands x) {
  const auto from_libm = [&](const std::string& name) {
    return invoke(dtype == DType::f32 ? name + "f" : name, x);
  };
  switch (op) {
    case Op::min: return invoke("min", x);
    case Op::max: return invoke("max", x);
    case Op::abs: return from_libm("fabs");
    case Op::fma: return from_libm("fma");
    case Op::sqrt: return from_libm("sqrt");
    case Op::floor: return from_libm("floor");
    case Op::round: return from_libm("rint");
    default: return plain(op, x);
  }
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

Expression ring_operation(Op op, DType dtype, Operands x) {
  // Of the operations on promoted values, only this one can overflow an int.
  if (op == Op::mul && dtype == DType::u16) {
    return narrowed(dtype, infix(cast(DType::u32, x[0]), "*", x[1]));
  }
  if (is_narrow(dtype) || is_unsigned(dtype)) {
    return unpromoted(dtype, plain(op, x));
  }
  return invoke(fmt::format("wrapping_{}", ir::info(op).name), x);
}

Expression integer_operation(Op op, DType dtype, Operands x) {
  const std::string_view name = ir::info(op).name;
  switch (op) {
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::neg: return ring_operation(op, dtype, x);
    case Op::div:
    case Op::rem:
      return is_safe_divisor(dtype, x[1]) ? unpromoted(dtype, plain(op, x))
                                          : promoted_call(fmt::format("total_{}", name), dtype, x);
    case Op::abs: return is_signed(dtype) ? promoted_call("wrapping_abs", dtype, x) : x[0];
    case Op::shl:
    case Op::shr: return shift(op, dtype, x);
    case Op::min:
    case Op::max:
      return is_narrow(dtype) ? narrowed(dtype, invoke(fmt::format("promoted_{}", name), x))
                              : invoke(name, x);
    case Op::rotl:
    case Op::mul_hi:
    case Op::leading_zeros:
    case Op::popcount: return invoke(fmt::format("{}_{}", name, name_of(dtype)), x);
    default: return unpromoted(dtype, plain(op, x));
  }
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

Expression operation(const ir::Instruction& instruction, DType operand, Operands operands) {
  const Op op = instruction.op;
  switch (op) {
    case Op::workgroup_index: return {"blockIdx.x"};
    case Op::local_index: return {"threadIdx.x"};
    case Op::select: return select(operands);
    case Op::make_line: return {type_name(instruction.type) + "{" + comma_list(operands) + "}"};
    case Op::extract: return subscript(operands[0], {std::to_string(instruction.immediate)});
    case Op::convert: return convert(instruction.type.scalar, operand, operands[0]);
    case Op::bit_cast: return bit_cast(instruction.type.scalar, operand, operands[0]);
    default: break;
  }
  if (ir::info(op).kind == ir::OpKind::comparison) {
    return plain(op, operands);
  }
  if (operand == DType::boolean) {
    return bool_operation(op, operands);
  }
  return is_float(operand) ? real_operation(op, operand, operands)
                           : integer_operation(op, operand, operands);
}

}  // namespace variate::codegen::cuda
