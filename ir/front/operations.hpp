#pragma once

#include "variate/ir/build/record.hpp"

namespace variate {

/// Internal: an operand with the C++ line that names it. Operators cannot have default arguments,
/// so they take operands that convert implicitly, and the conversion notes the line.
struct Located {
  AnyValue value;
  SourceLine where;
};

/// Internal: gives the IR's operations to a class derived from it. `Shape` is Value or Line, and
/// `Arg` is whatever may stand for one: a literal, a Var, an element of a buffer.
/// ir/core/evaluate.hpp says what each operation means.
template <class T, template <class> class Shape, template <class> class Arg>
class Operations {
  using Result = Shape<T>;
  using Mask = Shape<bool>;
  using X = const Arg<T>&;
  using Op = ir::Op;

  static AnyValue one(Op op, const Located& a) { return ir::apply(op, {a.value}, a.where); }
  static AnyValue two(Op op, const Located& a, const Located& b) {
    return ir::apply(op, {a.value, b.value}, a.where);
  }
  static AnyValue three(Op op, const Located& a, const Located& b, const Located& c) {
    return ir::apply(op, {a.value, b.value, c.value}, a.where);
  }

  friend Result operator+(X a, X b) { return Result(two(Op::add, a, b)); }
  friend Result operator-(X a, X b) { return Result(two(Op::sub, a, b)); }
  friend Result operator*(X a, X b) { return Result(two(Op::mul, a, b)); }
  friend Result operator/(X a, X b) { return Result(two(Op::div, a, b)); }
  friend Result operator%(X a, X b) { return Result(two(Op::rem, a, b)); }
  friend Result operator&(X a, X b) { return Result(two(Op::bit_and, a, b)); }
  friend Result operator|(X a, X b) { return Result(two(Op::bit_or, a, b)); }
  friend Result operator^(X a, X b) { return Result(two(Op::bit_xor, a, b)); }
  friend Result operator<<(X a, X b) { return Result(two(Op::shl, a, b)); }
  friend Result operator>>(X a, X b) { return Result(two(Op::shr, a, b)); }
  friend Result operator-(X a) { return Result(one(Op::neg, a)); }
  friend Result operator~(X a) { return Result(one(Op::bit_not, a)); }

  friend Mask operator==(X a, X b) { return Mask(two(Op::eq, a, b)); }
  friend Mask operator!=(X a, X b) { return Mask(two(Op::ne, a, b)); }
  friend Mask operator<(X a, X b) { return Mask(two(Op::lt, a, b)); }
  friend Mask operator<=(X a, X b) { return Mask(two(Op::le, a, b)); }
  friend Mask operator>(X a, X b) { return Mask(two(Op::gt, a, b)); }
  friend Mask operator>=(X a, X b) { return Mask(two(Op::ge, a, b)); }

  // Both sides are always evaluated.
  friend Mask operator&&(X a, X b) { return Mask(two(Op::bit_and, truth(a), b)); }
  friend Mask operator||(X a, X b) { return Mask(two(Op::bit_or, truth(a), b)); }
  friend Mask operator!(X a) { return Mask(one(Op::bit_not, truth(a))); }

  static Located truth(X a) {
    static_assert(std::same_as<T, bool>, "!, && and || take bools; compare with 0 first");
    return a;
  }

  friend Result min(X a, X b) { return Result(two(Op::min, a, b)); }
  friend Result max(X a, X b) { return Result(two(Op::max, a, b)); }
  friend Result mul_hi(X a, X b) { return Result(two(Op::mul_hi, a, b)); }
  friend Result rotl(X a, X b) { return Result(two(Op::rotl, a, b)); }
  friend Result abs(X a) { return Result(one(Op::abs, a)); }
  friend Result sqrt(X a) { return Result(one(Op::sqrt, a)); }
  friend Result floor(X a) { return Result(one(Op::floor, a)); }
  friend Result round(X a) { return Result(one(Op::round, a)); }
  friend Result leading_zeros(X a) { return Result(one(Op::leading_zeros, a)); }
  friend Result popcount(X a) { return Result(one(Op::popcount, a)); }
  friend Result fma(X a, X b, X c) { return Result(three(Op::fma, a, b, c)); }

  friend Result select(const Arg<bool>& condition, X if_true, X if_false) {
    return Result(three(Op::select, condition, if_true, if_false));
  }
};

}  // namespace variate
