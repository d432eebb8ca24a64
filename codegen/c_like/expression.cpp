#include "variate/codegen/c_like/expression.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace variate::codegen {
namespace {

Form form_of(std::string_view symbol) {
  if (symbol == "*" || symbol == "/" || symbol == "%") {
    return Form::product;
  }
  if (symbol == "+" || symbol == "-") {
    return Form::sum;
  }
  if (symbol == "<<" || symbol == ">>") {
    return Form::shift;
  }
  if (symbol == "&" || symbol == "|" || symbol == "^") {
    return Form::bitwise;
  }
  return symbol == "&&" || symbol == "||" ? Form::logical : Form::comparison;
}

/// The loosest form that needs no parentheses on either side of an operator.
Form loosest_operand(Form form) {
  if (form == Form::sum || form == Form::comparison) {
    return form == Form::sum ? Form::product : Form::sum;
  }
  return form == Form::logical ? Form::comparison : Form::prefix;
}

/// Whether `left` continues a run such as `a + b - c` or `a ^ b ^ c`.
bool chains(const Expression& left, std::string_view symbol) {
  const Form form = form_of(symbol);
  if (form == Form::product || form == Form::sum) {
    return left.form == form;
  }
  return (form == Form::bitwise || form == Form::logical) && left.symbol == symbol;
}

std::string no_looser_than(Form loosest, const Expression& operand) {
  return operand.form <= loosest ? operand.text : fmt::format("({})", operand.text);
}

}  // namespace

Expression number(const std::string& digits) {
  return {digits, digits.starts_with('-') ? Form::prefix : Form::primary};
}

Expression with_symbol(std::string_view symbol, std::span<const Expression> operands) {
  return operands.size() == 1 ? prefix(symbol, operands[0])
                              : infix(operands[0], symbol, operands[1]);
}

Expression prefix(std::string_view symbol, const Expression& operand) {
  return {fmt::format("{}{}", symbol, no_looser_than(Form::primary, operand)), Form::prefix};
}

Expression infix(const Expression& left, std::string_view symbol, const Expression& right) {
  const Form form = form_of(symbol);
  const Form loosest = loosest_operand(form);
  const std::string first = chains(left, symbol) ? left.text : no_looser_than(loosest, left);
  return {.text = fmt::format("{} {} {}", first, symbol, no_looser_than(loosest, right)),
          .form = form,
          .left = left.text,
          .symbol = std::string(symbol),
          .right = right.text};
}

Expression conditional(const Expression& condition, const Expression& if_true,
                       const Expression& if_false) {
  return {fmt::format("{} ? {} : {}", no_looser_than(Form::logical, condition),
                      no_looser_than(Form::logical, if_true), if_false.text),
          Form::conditional};
}

Expression subscript(const Expression& array, const Expression& index) {
  return {fmt::format("{}[{}]", no_looser_than(Form::primary, array), index.text)};
}

Expression member(const Expression& line, std::string_view name) {
  return {.text = fmt::format("{}.{}", no_looser_than(Form::primary, line), name),
          .source_width = line.width,
          .left = line.text,
          .symbol = ".",
          .right = std::string(name)};
}

Expression invoke(std::string_view function, std::span<const Expression> arguments) {
  return {fmt::format("{}({})", function, comma_list(arguments))};
}

Expression invoke(std::string_view function, std::initializer_list<Expression> arguments) {
  return invoke(function, std::span(arguments));
}

/// fmt ignores the locale.
template <class Real>
std::string real_digits(Real value) {
  constexpr std::size_t longest_plain = 8;
  std::string digits = fmt::format("{}", value);
  int exponent = 0;
  if (digits.size() > longest_plain && std::abs(std::frexp(value, &exponent)) == Real{0.5}) {
    return fmt::format("{}0x1p{}", value < 0 ? "-" : "", exponent - 1);
  }
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

template std::string real_digits(float);
template std::string real_digits(double);

std::string comma_list(std::span<const Expression> items) {
  const auto may_close_template = [](const Expression& item) {
    return item.form != Form::primary && item.text.find('>') != std::string::npos;
  };
  std::string list;
  for (const Expression& item : items) {
    list += list.empty() ? "" : ", ";
    // WGSL would read `a < b, c > d` as a template's arguments.
    const bool may_open_template =
        item.symbol == "<" && std::any_of(&item + 1, &items.back() + 1, may_close_template);
    list += may_open_template ? fmt::format("({})", item.text) : item.text;
  }
  return list;
}

std::string assignment(const Expression& target, const Expression& value) {
  if (value.form != Form::primary && value.form <= Form::bitwise && value.left == target.text) {
    if (value.symbol == "+" && value.right == "1u") {
      return target.text + "++;";
    }
    return fmt::format("{} {}= {};", target.text, value.symbol, value.right);
  }
  return fmt::format("{} = {};", target.text, value.text);
}

}  // namespace variate::codegen
