// The operators of AnyValue.

#include <fmt/core.h>

#include "variate/ir/build/record.hpp"

namespace variate {
namespace {

using ir::Op;
using X = const AnyTerm&;

/// The dtype of the first term that is not a C++ number.
DType dtype_among(std::initializer_list<AnyTerm> terms) {
  for (X each : terms) {
    if (const auto* value = std::get_if<AnyValue>(&each.term)) {
      return value->type().scalar;
    }
  }
  throw KernelError(terms.begin()->where,
                    "these are all C++ numbers, so they have no dtype; make one a Value");
}

AnyValue value_of(X x, DType dtype) {
  if (const auto* real = std::get_if<double>(&x.term); real != nullptr && !is_float(dtype)) {
    throw KernelError(x.where, fmt::format("the float {} cannot stand for a value of {}; cast the "
                                           "other operand to a float",
                                           *real, dtype_text(dtype)));
  }
  const auto typed = [&](auto term) {
    if constexpr (std::same_as<decltype(term), AnyValue>) {
      return term;
    } else {
      return ir::literal(dtype, term, x.where);
    }
  };
  return std::visit(typed, x.term);
}

template <class... Others>
AnyValue operate(Op op, X first, const Others&... others) {
  const DType dtype = dtype_among({first, others...});
  return ir::apply(op, {value_of(first, dtype), value_of(others, dtype)...}, first.where);
}

AnyTerm truth(X x) {
  const AnyValue value = value_of(x, DType::boolean);
  if (value.type().scalar != DType::boolean) {
    throw KernelError(x.where, fmt::format("a condition must be a bool, not {}; compare it with 0",
                                           name_of(value.type())));
  }
  return {value, x.where};
}

}  // namespace

AnyValue operator+(X a, X b) {
  return operate(Op::add, a, b);
}
AnyValue operator-(X a, X b) {
  return operate(Op::sub, a, b);
}
AnyValue operator*(X a, X b) {
  return operate(Op::mul, a, b);
}
AnyValue operator/(X a, X b) {
  return operate(Op::div, a, b);
}
AnyValue operator%(X a, X b) {
  return operate(Op::rem, a, b);
}
AnyValue operator&(X a, X b) {
  return operate(Op::bit_and, a, b);
}
AnyValue operator|(X a, X b) {
  return operate(Op::bit_or, a, b);
}
AnyValue operator^(X a, X b) {
  return operate(Op::bit_xor, a, b);
}
AnyValue operator<<(X a, X b) {
  return operate(Op::shl, a, b);
}
AnyValue operator>>(X a, X b) {
  return operate(Op::shr, a, b);
}
AnyValue operator==(X a, X b) {
  return operate(Op::eq, a, b);
}
AnyValue operator!=(X a, X b) {
  return operate(Op::ne, a, b);
}
AnyValue operator<(X a, X b) {
  return operate(Op::lt, a, b);
}
AnyValue operator<=(X a, X b) {
  return operate(Op::le, a, b);
}
AnyValue operator>(X a, X b) {
  return operate(Op::gt, a, b);
}
AnyValue operator>=(X a, X b) {
  return operate(Op::ge, a, b);
}
AnyValue operator-(X a) {
  return operate(Op::neg, a);
}
AnyValue operator~(X a) {
  return operate(Op::bit_not, a);
}
AnyValue min(X a, X b) {
  return operate(Op::min, a, b);
}
AnyValue max(X a, X b) {
  return operate(Op::max, a, b);
}
AnyValue mul_hi(X a, X b) {
  return operate(Op::mul_hi, a, b);
}
AnyValue rotl(X a, X b) {
  return operate(Op::rotl, a, b);
}
AnyValue abs(X a) {
  return operate(Op::abs, a);
}
AnyValue sqrt(X a) {
  return operate(Op::sqrt, a);
}
AnyValue floor(X a) {
  return operate(Op::floor, a);
}
AnyValue round(X a) {
  return operate(Op::round, a);
}
AnyValue leading_zeros(X a) {
  return operate(Op::leading_zeros, a);
}
AnyValue popcount(X a) {
  return operate(Op::popcount, a);
}
AnyValue operator&&(X a, X b) {
  return operate(Op::bit_and, truth(a), truth(b));
}
AnyValue operator||(X a, X b) {
  return operate(Op::bit_or, truth(a), truth(b));
}
AnyValue operator!(X a) {
  return operate(Op::bit_not, truth(a));
}
AnyValue fma(X a, X b, X c) {
  return operate(Op::fma, a, b, c);
}
AnyValue select(X condition, X if_true, X if_false) {
  const DType dtype = dtype_among({if_true, if_false});
  const AnyValue holds = value_of(truth(condition), DType::boolean);
  return ir::apply(Op::select, {holds, value_of(if_true, dtype), value_of(if_false, dtype)},
                   condition.where);
}

}  // namespace variate
