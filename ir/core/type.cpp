#include "variate/ir/core/type.hpp"

#include <atomic>

#include "variate/ir/support/suggest.hpp"

namespace variate {
namespace {

constexpr std::array<std::string_view, all_dtypes.size()> dtype_names = {
    "bool", "i8",  "i16",  "i32", "i64", "u8",   "u16", "u32",
    "u64",  "f16", "bf16", "f32", "f64", "e4m3", "e5m2"};

std::atomic<bool> uses_numpy_names = false;

}  // namespace

void ir::use_numpy_dtype_names() {
  uses_numpy_names = true;
}

std::string dtype_text(DType dtype) {
  if (!uses_numpy_names || dtype == DType::boolean) {
    return std::string(name_of(dtype));
  }
  if (is_fp8(dtype)) {
    return dtype == DType::e4m3 ? "float8_e4m3fn" : "float8_e5m2";
  }
  const char* real = dtype == DType::bf16 ? "bfloat" : "float";
  const char* integer = is_unsigned(dtype) ? "uint" : "int";
  return (is_float(dtype) ? real : integer) + std::to_string(bits_of(dtype));
}

std::string_view name_of(DType dtype) {
  return dtype_names[static_cast<std::size_t>(dtype)];
}

DType parse_dtype(std::string_view name) {
  return all_dtypes[find_name("dtype", name, dtype_names)];
}

DType unsigned_like(DType dtype) {
  switch (size_of(dtype)) {
    case 1: return DType::u8;
    case 2: return DType::u16;
    case 4: return DType::u32;
    default: return DType::u64;
  }
}

std::string name_of(Type type) {
  std::string name(name_of(type.scalar));
  return type.is_line() ? name + "x" + std::to_string(type.width) : name;
}

}  // namespace variate
