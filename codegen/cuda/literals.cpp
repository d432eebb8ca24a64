#include "variate/codegen/cuda/literals.hpp"

#include <cmath>

#include <fmt/core.h>

#include "variate/ir/core/bits.hpp"

namespace variate::codegen::cuda {
namespace {

std::string_view integer_suffix(DType dtype) {
  if (size_of(dtype) == 8) {
    return is_signed(dtype) ? "ll" : "ull";
  }
  return dtype == DType::u32 ? "u" : "";
}

Expression integer_literal(DType dtype, u64 bits, Radix radix) {
  const std::string_view suffix = integer_suffix(dtype);
  const i64 value = ir::sign_extend(dtype, bits);
  if (!is_signed(dtype) || value >= 0) {
    return {radix == Radix::hex ? fmt::format("{:#x}{}", bits, suffix)
                                : fmt::format("{}{}", bits, suffix)};
  }
  // The minus is not part of a literal, and the rest of the smallest one does not fit its type.
  if (size_of(dtype) >= 4 && bits == ir::largest(dtype) + 1) {
    return infix(number(fmt::format("{}{}", value + 1, suffix)), "-", {"1"});
  }
  return number(fmt::format("{}{}", value, suffix));
}

}  // namespace

std::string type_name(Type type) {
  if (type.is_line()) {
    return fmt::format("Line<{}, {}>", type_name({type.scalar}), type.width);
  }
  if (type.scalar == DType::f32 || type.scalar == DType::f64) {
    return type.scalar == DType::f32 ? "float" : "double";
  }
  return std::string(name_of(type.scalar));
}

bool has_literal(DType dtype, u64 bits) {
  return dtype == DType::f32 ? std::isfinite(ir::from_bits<float>(bits))
                             : dtype != DType::f64 || std::isfinite(ir::from_bits<double>(bits));
}

Expression literal(DType dtype, u64 bits, Radix radix) {
  if (!has_literal(dtype, bits)) {
    return invoke(dtype == DType::f32 ? "__uint_as_float" : "__longlong_as_double",
                  {integer_literal(unsigned_like(dtype), bits, Radix::hex)});
  }
  if (dtype == DType::boolean) {
    return {bits != 0 ? "true" : "false"};
  }
  if (dtype == DType::f32 || dtype == DType::f64) {
    return number(dtype == DType::f32 ? real_digits(ir::from_bits<float>(bits)) + "f"
                                      : real_digits(ir::from_bits<double>(bits)));
  }
  const Expression integer =
      integer_literal(dtype, bits, is_narrow_float(dtype) ? Radix::hex : radix);
  return size_of(dtype) < 4 ? invoke(type_name({dtype}), {integer}) : integer;
}

}  // namespace variate::codegen::cuda
