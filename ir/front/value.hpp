#pragma once

#include <concepts>
#include <optional>

#include "variate/ir/core/bits.hpp"
#include "variate/ir/front/operations.hpp"

namespace variate {

template <class T>
class Value;
template <class T>
class Operand;

/// Internal: a handle that yields a `Result`: a Value or a Line itself, a Var, or an element of a
/// buffer.
template <class Source, class Result>
concept Yields = requires(const Source& source) {
  { source.read(SourceLine{}) } -> std::same_as<Result>;
};

/// Internal: a C++ number that may stand for a `Value<T>`. A float never stands for an integer.
template <class Number, class T>
concept LiteralOf =
    std::same_as<Number, T> ||
    (std::integral<Number> && !std::same_as<Number, bool> && !std::same_as<T, bool>) ||
    (std::floating_point<Number> && !std::integral<T>);

namespace ir {

/// Internal: a C++ number as a constant of type T.
template <class T, LiteralOf<T> Number>
AnyValue literal_of(Number number, SourceLine where) {
  if constexpr (std::same_as<Number, T>) {
    return constant(dtype_of<T>(), to_bits(number), where);
  } else if constexpr (std::floating_point<Number>) {
    return literal(dtype_of<T>(), static_cast<double>(number), where);
  } else if constexpr (std::signed_integral<Number>) {
    return literal(dtype_of<T>(), static_cast<i64>(number), where);
  } else {
    return literal(dtype_of<T>(), static_cast<u64>(number), where);
  }
}

/// Internal: returns `value`, or throws a KernelError if it has another type.
AnyValue expect_type(AnyValue value, Type type, SourceLine where);
AnyValue declare_argument(std::string_view name, DType dtype);
/// Internal: the C++ line that made a value, for an operator that cannot know its own.
SourceLine origin_of(AnyValue value);

/// Internal: records when a handle was declared. Assigning to it in a later branch or loop throws a
/// KernelError, since that looks like a run-time change but happens once, while tracing.
class Declaration {
 public:
  Declaration();
  Declaration(const Declaration& /*other*/) : Declaration() {}
  Declaration& operator=(const Declaration& other);
  ~Declaration() = default;

 private:
  u64 regions_before_;
};

}  // namespace ir

/// A scalar that is computed when the kernel runs. The handle is cheap to copy. Assigning to it
/// only makes the C++ name stand for another value; to change something at run time, use a Var.
template <class T>
class Value : public Operations<T, Value, Operand> {
 public:
  Value() = default;
  Value(const Value&) = default;
  ~Value() = default;
  /// Not for a temporary, so that `line[0] = x` does not compile and do nothing.
  Value& operator=(const Value&) & = default;

  /// Gives an untyped value its type. Throws a KernelError if it has another.
  explicit Value(AnyValue value, SourceLine where = SourceLine::here())
      : value_(ir::expect_type(value, {dtype_of<T>()}, where)) {}

  template <LiteralOf<T> Number>
  Value(Number number, SourceLine where = SourceLine::here())
      : value_(ir::literal_of<T>(number, where)) {}

  template <Yields<Value> Source>
  Value(const Source& source, SourceLine where = SourceLine::here())
      : Value(source.read(where).value_) {}

  /// Declares a new scalar parameter of the kernel being traced.
  static Value declare(std::string_view name) {
    return Value(ir::declare_argument(name, dtype_of<T>()));
  }

  /// The same value, under this name in generated source.
  Value named(std::string_view name, SourceLine where = SourceLine::here()) const {
    ir::set_name(value_, name, where);
    return *this;
  }

  /// The number, where it is already known while tracing.
  std::optional<T> comptime(SourceLine where = SourceLine::here()) const {
    const std::optional<u64> bits = ir::constant_bits(value_, where);
    return bits ? std::optional(ir::from_bits<T>(*bits)) : std::nullopt;
  }

  /// The same value, with its type known only at run time.
  AnyValue any() const { return value_; }
  Value read(SourceLine /*where*/) const { return *this; }

  /// Internal: it exists only to explain the mistake of using it.
  template <bool is_used = true>
  explicit operator bool() const {
    static_assert(!is_used,
                  "a Value is not known until the kernel runs, so C++ cannot test it; "
                  "write if_(condition, [&] { ... }), while_ or select");
    return false;
  }

 private:
  // That conversion makes the built-in !, && and || candidates. These match better than they do.
  template <std::same_as<Value> Self>
  friend Value<bool> operator!(const Self& a) {
    return !Operand<T>(a, ir::origin_of(a.any()));
  }
  template <std::same_as<Value> Self>
  friend Value<bool> operator&&(const Self& a, const Operand<T>& b) {
    return Operand<T>(a, b.where) && b;
  }
  template <std::same_as<Value> Self>
  friend Value<bool> operator||(const Self& a, const Operand<T>& b) {
    return Operand<T>(a, b.where) || b;
  }
  template <std::same_as<Value> Self, std::same_as<bool> Bool>
  friend Value<bool> operator&&(const Self& a, Bool b) {
    return a && Operand<T>(b, ir::origin_of(a.any()));
  }
  template <std::same_as<Value> Self, std::same_as<bool> Bool>
  friend Value<bool> operator||(const Self& a, Bool b) {
    return a || Operand<T>(b, ir::origin_of(a.any()));
  }
  template <std::same_as<bool> Bool, std::same_as<Value> Self>
  friend Value<bool> operator&&(Bool a, const Self& b) {
    return b && a;
  }
  template <std::same_as<bool> Bool, std::same_as<Value> Self>
  friend Value<bool> operator||(Bool a, const Self& b) {
    return b || a;
  }

  ir::Declaration declaration_;
  AnyValue value_;
};

/// What a function takes to accept anything that can stand for a `Value<T>`.
template <class T>
class Operand : public Located, public Operations<T, Value, Operand> {
 public:
  template <LiteralOf<T> Number>
  Operand(Number number, SourceLine line = SourceLine::here())
      : Located{ir::literal_of<T>(number, line), line}, is_literal(true) {}

  template <Yields<Value<T>> Source>
  Operand(const Source& source, SourceLine line = SourceLine::here())
      : Located{source.read(line).any(), line} {}

  Value<T> read(SourceLine /*line*/) const { return Value<T>(value, where); }

  bool is_literal = false;
};

/// What a function takes to accept a scalar of any type.
class AnyOperand : public Located {
 public:
  AnyOperand(AnyValue any, SourceLine line = SourceLine::here()) : Located{any, line} {}

  template <class Source>
    requires requires(const Source& source) { source.read(SourceLine{}).comptime(); }
  AnyOperand(const Source& source, SourceLine line = SourceLine::here())
      : Located{source.read(line).any(), line} {}
};

/// Internal: two C++ numbers that a select can choose between, and the type that it then has.
template <class A, class B>
concept Literals =
    std::is_arithmetic_v<A> && std::is_arithmetic_v<B> && Scalar<std::common_type_t<A, B>>;

/// Chooses between two literals. The result has the type that C++'s own `?:` would.
template <class A, Literals<A> B, class T = std::common_type_t<A, B>>
Value<T> select(const Operand<bool>& condition, A if_true, B if_false) {
  return select(condition, Value<T>(if_true, condition.where), Value<T>(if_false, condition.where));
}

/// Converts to another type. A float converts to an integer toward zero, and saturates.
inline AnyValue cast(DType to, const AnyOperand& x) {
  return ir::change_type(ir::Op::convert, to, x.value, x.where);
}

template <Scalar To>
Value<To> cast(const AnyOperand& x) {
  return Value<To>(cast(dtype_of<To>(), x), x.where);
}

/// The same bits as another type of the same size.
inline AnyValue bit_cast(DType to, const AnyOperand& x) {
  return ir::change_type(ir::Op::bit_cast, to, x.value, x.where);
}

template <Scalar To>
Value<To> bit_cast(const AnyOperand& x) {
  return Value<To>(bit_cast(dtype_of<To>(), x), x.where);
}

}  // namespace variate
