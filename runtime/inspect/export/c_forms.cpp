#include "variate/runtime/inspect/export/c_forms.hpp"

#include <cmath>
#include <limits>

#include <fmt/format.h>

namespace variate::runtime::c {
namespace {

/// As in distributions/params/conversions.cpp. A long double holds every double and 64-bit integer.
constexpr const char* forms_of_real = R"(
static inline uint64_t variateform_nearest_{dtype}(long double x) {{
  const {type} nearest = ({type})x;
  uint64_t bits = 0;
  if (fabsl(nearest) >= 2 * {least}) memcpy(&bits, &nearest, sizeof nearest);
  return bits;
}}

static inline uint64_t variateform_ceiling_{dtype}(long double x) {{
  {type} y = ({type})x;
  if (y < x) y = {next}(y, INFINITY);
  return variateform_nearest_{dtype}(y > 0 && y < 2 * {least} ? 2 * {least} : y);
}}

static inline uint64_t variateform_rest_{dtype}(long double x) {{
  const {type} nearest = ({type})x;
  const {type} rest = isfinite(nearest) ? ({type})(x - nearest) : 0;
  return fabsl(rest) >= ldexpl({least}, 57) ? variateform_nearest_{dtype}(rest) : 0;
}}

static inline uint64_t variateform_lifted_rest_{dtype}(long double x) {{
  return variateform_rest_{dtype}(fabsl(({type})x) < 1 ? ldexpl(x, {lift}) : x);
}}
)";

constexpr const char* all_forms = R"(#ifndef VARIATE_FORMS
#define VARIATE_FORMS
#include <float.h>
#include <math.h>

// The forms in which a kernel takes a distribution's parameters. No kernel has such a name.
{}{}
static inline uint64_t variateform_fraction(long double x) {{
  return (uint64_t)ldexpl(x < 0 ? 0 : x > 1 ? 1 : x, 63);
}}
#endif

)";

std::string forms_of(const char* dtype, const char* type, const char* least, const char* next,
                     int lift) {
  return fmt::format(forms_of_real, fmt::arg("dtype", dtype), fmt::arg("type", type),
                     fmt::arg("least", least), fmt::arg("next", next), fmt::arg("lift", lift));
}

bool is_signed(const NumberRange& range) {
  return range.low < 0;
}

std::string literal(long double x, const NumberRange& range) {
  if (range.is_whole) {
    return fmt::format("{:.0f}{}", x, is_signed(range) ? "" : "u");
  }
  if (std::isinf(x)) {
    return x < 0 ? "-HUGE_VAL" : "HUGE_VAL";
  }
  return fmt::format("{}", static_cast<double>(x));
}

}  // namespace

std::string form_functions() {
  return fmt::format(all_forms, forms_of("f32", "float", "FLT_MIN", "nextafterf", 120),
                     forms_of("f64", "double", "DBL_MIN", "nextafter", 1016));
}

const char* number_type(const NumberRange& range) {
  if (!range.is_whole) {
    return "double";
  }
  return is_signed(range) ? "int64_t" : "uint64_t";
}

std::string is_inside(const std::string& name, const NumberRange& range) {
  // Compilers warn of a test that cannot fail.
  const long double least = is_signed(range) ? std::numeric_limits<i64>::min() : 0;
  const long double most = least + std::numeric_limits<u64>::max();
  std::vector<std::string> tests;
  if (!range.is_whole || range.low > least || range.excludes_low) {
    tests.push_back(
        fmt::format("{} {} {}", name, range.excludes_low ? ">" : ">=", literal(range.low, range)));
  }
  if (!range.is_whole || range.high < most) {
    tests.push_back(fmt::format("{} <= {}", name, literal(range.high, range)));
  }
  return fmt::to_string(fmt::join(tests, " && "));
}

std::string bits_in_form(const std::string& name, const std::string& form, DType dtype) {
  if (form == "fraction") {
    return fmt::format("variateform_fraction({})", name);
  }
  return is_float(dtype) ? fmt::format("variateform_{}_{}({})", form, name_of(dtype), name)
                         : fmt::format("(uint{}_t){}", bits_of(dtype), name);
}

}  // namespace variate::runtime::c
