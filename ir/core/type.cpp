#include "variate/ir/core/type.hpp"

#include <atomic>
#include <vector>

#include "variate/ir/support/suggest.hpp"

namespace variate {
namespace {

struct DTypeInfo {
  std::string_view name;
  int size;
};

constexpr std::array<DTypeInfo, all_dtypes.size()> dtype_table = {{
    {"bool", 1},
    {"i8", 1},
    {"i16", 2},
    {"i32", 4},
    {"i64", 8},
    {"u8", 1},
    {"u16", 2},
    {"u32", 4},
    {"u64", 8},
    {"f16", 2},
    {"bf16", 2},
    {"f32", 4},
    {"f64", 8},
}};

std::atomic<bool> uses_numpy_names = false;

}  // namespace

void ir::use_numpy_dtype_names() {
  uses_numpy_names = true;
}

std::string dtype_text(DType dtype) {
  if (!uses_numpy_names || dtype == DType::boolean) {
    return std::string(name_of(dtype));
  }
  const char* real = dtype == DType::bf16 ? "bfloat" : "float";
  const char* whole = is_unsigned(dtype) ? "uint" : "int";
  return (is_float(dtype) ? real : whole) + std::to_string(bits_of(dtype));
}

std::string_view name_of(DType dtype) {
  return dtype_table[static_cast<int>(dtype)].name;
}

DType parse_dtype(std::string_view name) {
  std::vector<std::string_view> names;
  names.reserve(all_dtypes.size());
  for (DType dtype : all_dtypes) {
    names.push_back(name_of(dtype));
  }
  return all_dtypes[find_name("dtype", name, names)];
}

int size_of(DType dtype) {
  return dtype_table[static_cast<int>(dtype)].size;
}

int bits_of(DType dtype) {
  return dtype == DType::boolean ? 1 : 8 * size_of(dtype);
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
