#include "tools/python/binding/wording.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "variate/ir/core/type.hpp"

namespace variate::python {
namespace {

bool is_in_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

std::string numpy_name(std::string_view word) {
  for (const DType dtype : all_dtypes) {
    if (word == name_of(dtype) && dtype != DType::boolean) {
      const char* real = dtype == DType::bf16 ? "bfloat" : "float";
      const char* whole = is_unsigned(dtype) ? "uint" : "int";
      return fmt::format("{}{}", is_float(dtype) ? real : whole, 8 * size_of(dtype));
    }
  }
  return std::string(word);
}

}  // namespace

std::string for_python(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = std::ranges::find_if_not(text, is_in_word) - text.begin();
    const std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
    text.remove_prefix(word.size());
    const bool is_quoted = result.ends_with('\'') && text.starts_with('\'');
    result += is_quoted ? std::string(word) : numpy_name(word);
  }
  return result;
}

}  // namespace variate::python
