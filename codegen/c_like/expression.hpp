#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "variate/ir/type.hpp"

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

  /// The parts of an infix expression, without their parentheses.
  std::string left = {};
  std::string symbol = {};
  std::string right = {};
};

Expression prefix(std::string_view symbol, const Expression& operand);
Expression infix(const Expression& left, std::string_view symbol, const Expression& right);
Expression conditional(const Expression& condition, const Expression& if_true,
                       const Expression& if_false);
Expression subscript(const Expression& array, const Expression& index);
Expression invoke(std::string_view function, std::span<const Expression> arguments);
Expression invoke(std::string_view function, std::initializer_list<Expression> arguments);

/// "a, b, c".
std::string comma_list(std::span<const Expression> items);

/// The statement "x = y;", or "x += y;" where that says the same.
std::string assignment(const Expression& target, const Expression& value);

}  // namespace variate::codegen
