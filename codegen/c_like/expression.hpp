#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "variate/ir/core/type.hpp"

namespace variate::codegen {

/// An expression's outermost operator, from the tightest to the loosest.
enum class Form : u8 {
  primary,
  prefix,
  product,
  sum,
  shift,
  bitwise,
  comparison,
  logical,
  conditional
};

/// Source text that knows when it needs parentheses. It gets those that C needs, and those around
/// mixed bit operations and logic, which WGSL demands and readers expect.
struct Expression {
  std::string text;
  Form form = Form::primary;
  /// A literal's bits.
  std::optional<u64> constant = {};
  /// For an operand: a number that its bits do not exceed, and the size of its line.
  u64 at_most = ~u64{0};
  int width = 1;
  /// For a member: the size of the line that it is taken from.
  int source_width = 0;

  /// The parts of an infix expression or a member, without their parentheses.
  std::string left = {};
  std::string symbol = {};
  std::string right = {};
};

/// A numeric literal, which may start with a minus.
Expression number(const std::string& digits);
/// A prefix expression of one operand, or an infix one of two.
Expression with_symbol(std::string_view symbol, std::span<const Expression> operands);
Expression prefix(std::string_view symbol, const Expression& operand);
Expression infix(const Expression& left, std::string_view symbol, const Expression& right);
Expression conditional(const Expression& condition, const Expression& if_true,
                       const Expression& if_false);
Expression subscript(const Expression& array, const Expression& index);
/// As in "line.x".
Expression member(const Expression& line, std::string_view name);
Expression invoke(std::string_view function, std::span<const Expression> arguments);
Expression invoke(std::string_view function, std::initializer_list<Expression> arguments);

/// A finite float as C++ and WGSL read it, with no suffix: the shortest decimal digits, or as in
/// "0x1p-24" for a power of two that they would hide.
template <class Real>
std::string real_digits(Real value);

/// "a, b, c".
std::string comma_list(std::span<const Expression> items);

/// The statement "x = y;", or "x += y;" or "x++;" where that says the same.
std::string assignment(const Expression& target, const Expression& value);

}  // namespace variate::codegen
