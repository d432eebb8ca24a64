#include "variate/codegen/c_like/names.hpp"

#include <doctest/doctest.h>

namespace variate::codegen {
namespace {

TEST_CASE("names: any text becomes an identifier") {
  CHECK(to_identifier("log_f32") == "log_f32");
  CHECK(to_identifier("__x") == "x");
  CHECK(to_identifier("a__b_") == "a_b");
  CHECK(to_identifier("größe") == "gr_e");
  CHECK(to_identifier("\"x\"\n*/ y") == "x_y");
  CHECK(to_identifier("2nd") == "n2nd");
  CHECK(to_identifier("") == "unnamed");
  CHECK(to_identifier("数") == "unnamed");
  CHECK(to_identifier(std::string(10'000, 'x')).size() == 64);
}

TEST_CASE("names: no two are equal, and none is reserved") {
  Names names([](std::string_view name) { return name == "loop"; });
  CHECK(names.claim("x") == "x");
  CHECK(names.claim("x_2") == "x_2");
  CHECK(names.claim("__x") == "x_3");
  CHECK(names.claim("loop") == "loop_");
  CHECK(names.claim("loop_") == "loop_2");
  CHECK(names.claim("t1") == "t1");
  CHECK(names.claim_numbered("t") == "t2");

  Names inner = names;
  CHECK(inner.claim("x") == "x_4");
  CHECK(names.claim("x") == "x_4");
}

}  // namespace
}  // namespace variate::codegen
