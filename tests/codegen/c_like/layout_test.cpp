#include <vector>

#include <doctest/doctest.h>

#include "variate/codegen/c_like/definitions.hpp"
#include "variate/codegen/c_like/expression.hpp"
#include "variate/codegen/c_like/writer.hpp"

namespace variate::codegen {
namespace {

const Expression a{"a"};
const Expression b{"b"};
const Expression c{"c"};

TEST_CASE("expressions: parentheses keep the grouping, and are few") {
  CHECK(infix(infix(a, "*", b), "+", c).text == "a * b + c");
  CHECK(infix(infix(a, "+", b), "*", c).text == "(a + b) * c");
  CHECK(infix(infix(a, "-", b), "+", c).text == "a - b + c");
  CHECK(infix(a, "+", infix(b, "+", c)).text == "a + (b + c)");
  CHECK(infix(a, "/", infix(b, "*", c)).text == "a / (b * c)");
  CHECK(infix(infix(a, "^", b), "^", c).text == "a ^ b ^ c");
  CHECK(infix(infix(a, "|", b), "&", c).text == "(a | b) & c");
  CHECK(infix(infix(a, ">>", b), "|", c).text == "(a >> b) | c");
  CHECK(infix(infix(a, "&", b), "==", c).text == "(a & b) == c");
  CHECK(infix(infix(a, "<", b), "&&", c).text == "a < b && c");
  CHECK(infix(infix(a, "||", b), "&&", c).text == "(a || b) && c");
  CHECK(prefix("-", prefix("-", a)).text == "-(-a)");
  CHECK(conditional(conditional(a, b, c), a, conditional(a, b, c)).text ==
        "(a ? b : c) ? a : a ? b : c");
}

TEST_CASE("expressions: an assignment is compound only where that means the same") {
  CHECK(assignment(a, infix(a, "-", infix(b, "-", c))) == "a -= b - c;");
  CHECK(assignment(a, infix(infix(a, "-", b), "-", c)) == "a = a - b - c;");
  CHECK(assignment(a, infix(b, "-", a)) == "a = b - a;");
  CHECK(assignment(a, infix(a, "<", b)) == "a = a < b;");
  CHECK(assignment(a, infix(a, "&&", b)) == "a = a && b;");
}

TEST_CASE("writer: long lines are broken, and nothing escapes a comment") {
  const std::string word(60, 'x');
  Writer out;
  out.open("f()");
  out.line("g(" + word + ", 1 + " + word + ");");
  out.comment("a\n#error \\");
  out.close();
  CHECK(out.text() ==
        "f() {\n  g(" + word + ",\n      1 + " + word + ");\n  // a\\x0a#error \\x5c\n}\n");
}

TEST_CASE("definitions: only those that are named are printed") {
  const std::vector<Definition> all = {
      {"one", "one;\n"}, {"on", "on;\n"}, {"two", "two(one);\n"}, {"three", "three(on);\n"}};
  CHECK(with_used_definitions(all, "root {\n two\n}\n") == "one;\ntwo(one);\n\nroot {\n two\n}\n");
}

}  // namespace
}  // namespace variate::codegen
