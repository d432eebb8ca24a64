#include "variate/ir/build/record.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/core/bits.hpp"

namespace variate::ir {
namespace {

AnyValue add(Op op, Type type, std::span<const AnyValue> operands, SourceLine where,
             u64 immediate = 0) {
  return Builder::current(where).add(
      {.op = op, .type = type, .immediate = immediate, .where = where}, operands);
}

AnyValue integer_literal(DType dtype, DType from, u64 bits, bool fits, SourceLine where) {
  if (!is_float(dtype) && !fits) {
    const std::string number =
        is_signed(from) ? std::to_string(static_cast<i64>(bits)) : std::to_string(bits);
    throw KernelError(where, fmt::format("{} does not fit in {}; write it in that type, or cast "
                                         "the other operand to a wider one",
                                         number, dtype_text(dtype)));
  }
  return change_type(Op::convert, dtype, constant(from, bits, where), where);
}

/// Unsigned division by a power of two is a shift, which every target can do in any width.
std::optional<AnyValue> divide_by_shifting(Op op, AnyValue left, AnyValue right, SourceLine where) {
  const DType dtype = left.type().scalar;
  const u64 divisor = constant_bits(right, where).value_or(0);
  if (!is_unsigned(dtype) || left.type() != right.type() || !std::has_single_bit(divisor)) {
    return std::nullopt;
  }
  if (op == Op::rem) {
    return apply(Op::bit_and, {left, constant(dtype, divisor - 1, where)}, where);
  }
  return apply(Op::shr, {left, constant(dtype, std::countr_zero(divisor), where)}, where);
}

AnyValue apply_to_scalars(Op op, std::vector<AnyValue> operands, SourceLine where) {
  const Type type = operands.back().type();
  const bool compares = info(op).kind == OpKind::comparison;
  if (op != Op::select && is_narrow_float(type.scalar) && contains(info(op).domain, DType::f32)) {
    for (AnyValue& operand : operands) {
      operand = change_type(Op::convert, DType::f32, operand, where);
    }
    const AnyValue wide = apply_to_scalars(op, operands, where);
    return compares ? wide : change_type(Op::convert, type.scalar, wide, where);
  }
  if (op == Op::div || op == Op::rem) {
    if (const auto shifted = divide_by_shifting(op, operands[0], operands[1], where)) {
      return *shifted;
    }
  }
  return add(op, compares ? Type{DType::boolean} : type, operands, where);
}

int common_width(std::initializer_list<AnyValue> operands, SourceLine where) {
  int width = 1;
  for (const AnyValue operand : operands) {
    const Type type = operand.type();
    if (type.is_line() && width > 1 && type.width != width) {
      throw KernelError(where, fmt::format("cannot combine lines of {} and {} values; give them "
                                           "one size",
                                           width, type.width));
    }
    width = std::max(width, type.width);
  }
  return width;
}

}  // namespace

AnyValue constant(DType dtype, u64 bits, SourceLine where) {
  return add(Op::constant, {dtype}, {}, where, bits);
}

AnyValue literal(DType dtype, i64 number, SourceLine where) {
  const auto bits = static_cast<u64>(number);
  const bool fits =
      number < 0 ? is_signed(dtype) && ~bits <= largest(dtype) : bits <= largest(dtype);
  return integer_literal(dtype, DType::i64, bits, fits, where);
}

AnyValue literal(DType dtype, u64 number, SourceLine where) {
  return integer_literal(dtype, DType::u64, number, number <= largest(dtype), where);
}

AnyValue literal(DType dtype, double number, SourceLine where) {
  return change_type(Op::convert, dtype, constant(DType::f64, to_bits(number), where), where);
}

AnyValue apply(Op op, std::initializer_list<AnyValue> operands, SourceLine where) {
  const int width = common_width(operands, where);
  std::vector<AnyValue> results;
  for (int k = 0; k < width; ++k) {
    std::vector<AnyValue> scalars;
    for (const AnyValue operand : operands) {
      scalars.push_back(operand.type().is_line() ? extract(operand, k, where) : operand);
    }
    results.push_back(apply_to_scalars(op, std::move(scalars), where));
  }
  return make_line(results, where);
}

AnyValue change_type(Op op, DType to, AnyValue value, SourceLine where) {
  const Type from = value.type();
  if (from.is_line()) {
    std::vector<AnyValue> results;
    results.reserve(from.width);
    for (int k = 0; k < from.width; ++k) {
      results.push_back(change_type(op, to, extract(value, k, where), where));
    }
    return make_line(results, where);
  }
  if (from == Type{to}) {
    return value;
  }
  const bool has_narrow_float = is_narrow_float(to) || is_narrow_float(from.scalar);
  if (op == Op::convert && has_narrow_float && to != DType::f32) {
    value = change_type(op, DType::f32, value, where);
  }
  return add(op, {to}, std::array{value}, where);
}

AnyValue make_line(std::span<const AnyValue> elements, SourceLine where) {
  if (elements.size() == 1) {
    return elements[0];
  }
  const DType scalar = elements.empty() ? DType::boolean : elements[0].type().scalar;
  return add(Op::make_line, {scalar, static_cast<int>(elements.size())}, elements, where);
}

AnyValue extract(AnyValue line, int index, SourceLine where) {
  const Type type = line.type();
  if (index < 0 || index >= type.width) {
    throw KernelError(where, fmt::format("a line of {} values has no element {}; count from 0 to "
                                         "size() - 1",
                                         type.width, index));
  }
  return type.is_line() ? add(Op::extract, {type.scalar}, std::array{line}, where, index) : line;
}

AnyValue pick(AnyValue line, AnyValue index, SourceLine where) {
  const int last = line.type().width - 1;
  AnyValue result = extract(line, last, where);
  for (int k = last - 1; k >= 0; --k) {
    const AnyValue is_here = apply(Op::eq, {index, constant(DType::u32, k, where)}, where);
    result = apply(Op::select, {is_here, extract(line, k, where), result}, where);
  }
  return result;
}

AnyValue declare_local(AnyValue initial, std::string_view name, SourceLine where) {
  const AnyValue local = add(Op::local, initial.type(), std::array{initial}, where);
  set_name(local, name, where);
  return local;
}

AnyValue declare_phase(AnyValue initial, std::string_view name, SourceLine where) {
  const AnyValue local = add(Op::local, initial.type(), std::array{initial}, where, phase_local);
  set_name(local, name, where);
  return local;
}

AnyValue read_local(AnyValue local, SourceLine where) {
  return add(Op::read, local.type(), std::array{local}, where);
}

void write_local(AnyValue local, AnyValue value, SourceLine where) {
  add(Op::write, Type::none(), std::array{local, value}, where);
}

void set_name(AnyValue value, std::string_view name, SourceLine where) {
  Builder::current(where).name(value, name, where);
}

std::optional<u64> constant_bits(AnyValue value, SourceLine where) {
  return Builder::current(where).constant_bits(value, where);
}

}  // namespace variate::ir
