#include "variate/distributions/primitives/count_limits.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/distributions/params/dtype_limits.hpp"

namespace variate {
namespace {

std::string cure(DType dtype, Number least, Number most) {
  const DType wider_float = dtype == DType::f64 || is_integer(dtype) ? DType::i64 : DType::f64;
  const DType first = is_float(dtype) ? DType::f32 : DType::i32;
  for (const DType other : {first, wider_float, DType::i64, DType::u64}) {
    if (least >= least_whole(other) && most <= greatest_whole(other)) {
      return fmt::format("use the dtype {}", name_of(other));
    }
  }
  return "no dtype can, so choose parameters that give smaller values";
}

}  // namespace

Number least_whole(DType dtype) {
  return is_unsigned(dtype) ? 0 : -greatest_whole(dtype) - (is_signed(dtype) ? 1 : 0);
}

Number greatest_whole(DType dtype) {
  switch (dtype) {
    case DType::bf16: return 0x1p8;
    case DType::f16: return 0x1p11;
    case DType::f32: return 0x1p24;
    case DType::f64: return 0x1p53;
    default: return greatest(dtype);
  }
}

void require_whole_numbers(DType dtype, Number least, Number most) {
  most = std::floor(most);
  const bool is_too_low = least < least_whole(dtype);
  if (is_too_low || most > greatest_whole(dtype)) {
    throw InputError(
        fmt::format("{} cannot hold every whole number as far as {:.20g}, which the "
                    "values may reach; {}",
                    name_of(dtype), is_too_low ? least : most, cure(dtype, least, most)));
  }
}

}  // namespace variate
