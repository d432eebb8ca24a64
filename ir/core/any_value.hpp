#pragma once

#include <variant>

#include "variate/ir/core/type.hpp"
#include "variate/ir/support/error.hpp"

namespace variate {

namespace ir {
class Builder;
}

class AnyTerm;

/// A handle to a value of the kernel being traced, whose type is known only at run time. It has the
/// operators of a Value and a Line. Their operands must have one dtype, which a C++ number adopts.
class AnyValue {
 public:
  AnyValue() = default;
  Type type() const { return type_; }

 private:
  friend class ir::Builder;
  AnyValue(Type type, u32 id, u64 owner) : type_(type), id_(id), owner_(owner) {}

  using X = const AnyTerm&;
  friend AnyValue operator+(X a, X b);
  friend AnyValue operator-(X a, X b);
  friend AnyValue operator*(X a, X b);
  friend AnyValue operator/(X a, X b);
  friend AnyValue operator%(X a, X b);
  friend AnyValue operator&(X a, X b);
  friend AnyValue operator|(X a, X b);
  friend AnyValue operator^(X a, X b);
  friend AnyValue operator<<(X a, X b);
  friend AnyValue operator>>(X a, X b);
  friend AnyValue operator-(X a);
  friend AnyValue operator~(X a);
  friend AnyValue operator==(X a, X b);
  friend AnyValue operator!=(X a, X b);
  friend AnyValue operator<(X a, X b);
  friend AnyValue operator<=(X a, X b);
  friend AnyValue operator>(X a, X b);
  friend AnyValue operator>=(X a, X b);
  friend AnyValue operator&&(X a, X b);
  friend AnyValue operator||(X a, X b);
  friend AnyValue operator!(X a);
  friend AnyValue min(X a, X b);
  friend AnyValue max(X a, X b);
  friend AnyValue mul_hi(X a, X b);
  friend AnyValue rotl(X a, X b);
  friend AnyValue abs(X a);
  friend AnyValue sqrt(X a);
  friend AnyValue floor(X a);
  friend AnyValue round(X a);
  friend AnyValue leading_zeros(X a);
  friend AnyValue popcount(X a);
  friend AnyValue fma(X a, X b, X c);
  friend AnyValue select(X condition, X if_true, X if_false);

  Type type_ = Type::none();
  u32 id_ = 0;
  /// Identifies the kernel or function, so that a handle which is used in another one is caught.
  u64 owner_ = 0;
};

/// Internal: an operand of AnyValue's operators, with the C++ line that names it.
class AnyTerm {
 public:
  AnyTerm(AnyValue any, SourceLine line = SourceLine::here()) : term(any), where(line) {}

  template <class Handle>
    requires requires(const Handle& handle) { handle.read(SourceLine{}).any(); }
  AnyTerm(const Handle& handle, SourceLine line = SourceLine::here())
      : AnyTerm(handle.read(line).any(), line) {}

  template <class Number>
    requires std::is_arithmetic_v<Number>
  AnyTerm(Number number, SourceLine line = SourceLine::here()) : where(line) {
    using Integer = std::conditional_t<std::is_signed_v<Number>, i64, u64>;
    term.emplace<std::conditional_t<std::floating_point<Number>, double, Integer>>(number);
  }

  std::variant<AnyValue, i64, u64, double> term;
  SourceLine where;
};

}  // namespace variate
