// A number or a shape. What is accepted must be what the C library reads.

#include "tools/cli/input/numbers.hpp"

#include <cmath>
#include <cstdlib>

#include "tests/fuzz/harness.hpp"
#include "variate/ir/support/error.hpp"

namespace variate::fuzz {
namespace {

std::vector<std::string> samples() {
  return {"0",   "-12.5e-3", "+1e8", "18446744073709551615", "0xDEADbeef", "4.9e-324", "1.8e308",
          "inf", "nan",      ".5",   "9007199254740993",     "64x128x1e2"};
}

void check_number(const std::string& input) {
  const Number number = cli::parse_number("it", input);
  char* end = nullptr;
  const double nearest = std::strtod(input.c_str(), &end);
  require(end == input.c_str() + input.size(), "strtod reads all of it too");
  require(std::isnan(nearest) ? std::isnan(number) : static_cast<double>(number) == nearest,
          "it rounds to strtod's number");
}

void check_whole(const std::string& input) {
  const u64 whole = cli::parse_unsigned("it", input);
  require(static_cast<Number>(whole) == std::strtold(input.c_str(), nullptr), "it is exact");
}

bool accepts(std::string_view input) {
  const bool is_number = succeeds<InputError>([&] { check_number(std::string(input)); });
  const bool is_integer = succeeds<InputError>([&] { check_whole(std::string(input)); });
  const bool is_shape = succeeds<InputError>([&] { cli::parse_shape("it", input); });
  require(is_number || !is_integer, "a whole number is a number");
  return is_number || is_shape;
}

}  // namespace

const Harness numbers = {"numbers", samples, accepts};

}  // namespace variate::fuzz
