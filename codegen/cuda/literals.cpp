#include "variate/codegen/cuda/literals.hpp"

#include <cmath>

#include <fmt/core.h>

#include "variate/ir/core/bits.hpp"

namespace variate::codegen::cuda {
namespace {

Expression number(const std::string& text) {
  return {text, text.starts_with('-') ? Form::prefix : Form::primary};
}

template <class Real>
Expression real_literal(u64 bits, const char* suffix) {
  return number(real_digits(ir::from_bits<Real>(bits)) + suffix);
}

std::string_view integer_suffix(DType dtype) {
  switch (dtype) {
    case DType::u32: return "u";
    case DType::i64: return "ll";
    case DType::u64: return "ull";
    default: return "";
  }
}

Expression integer_literal(DType dtype, u64 bits, Radix radix) {
  const std::string_view suffix = integer_suffix(dtype);
  const i64 value = ir::sign_extend(dtype, bits);
  if (!is_signed(dtype) || value >= 0) {
    return {radix == Radix::hex ? fmt::format("{:#x}{}", bits, suffix)
                                : fmt::format("{}{}", bits, suffix)};
  }
  // The minus is not part of a literal, and the rest of the smallest one does not fit its type.
  if (size_of(dtype) >= 4 && bits == ir::all_ones(dtype) / 2 + 1) {
    return infix(number(fmt::format("{}{}", value + 1, suffix)), "-", {"1"});
  }
  return number(fmt::format("{}{}", value, suffix));
}

}  // namespace

std::string type_name(Type type) {
  if (type.is_line()) {
    return fmt::format("Line<{}, {}>", type_name({type.scalar}), type.width);
  }
  switch (type.scalar) {
    case DType::f32: return "float";
    case DType::f64: return "double";
    default: return std::string(name_of(type.scalar));
  }
}

bool has_literal(DType dtype, u64 bits) {
  switch (dtype) {
    case DType::f32: return std::isfinite(ir::from_bits<float>(bits));
    case DType::f64: return std::isfinite(ir::from_bits<double>(bits));
    default: return true;
  }
}

Expression literal(DType dtype, u64 bits, Radix radix) {
  if (!has_literal(dtype, bits)) {
    return invoke(dtype == DType::f32 ? "__uint_as_float" : "__longlong_as_double",
                  {integer_literal(unsigned_like(dtype), bits, Radix::hex)});
  }
  switch (dtype) {
    case DType::boolean: return {bits != 0 ? "true" : "false"};
    case DType::f32: return real_literal<float>(bits, "f");
    case DType::f64: return real_literal<double>(bits, "");
    default: break;
  }
  const Expression integer = integer_literal(dtype, bits, is_half(dtype) ? Radix::hex : radix);
  return size_of(dtype) < 4 ? invoke(type_name({dtype}), {integer}) : integer;
}

}  // namespace variate::codegen::cuda
