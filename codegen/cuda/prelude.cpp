#include "variate/codegen/cuda/prelude.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

#include <fmt/core.h>

#include "variate/codegen/cuda/lines.hpp"
#include "variate/codegen/cuda/literals.hpp"
#include "variate/ir/bits.hpp"

namespace variate::codegen::cuda {
namespace {

using Prelude = std::vector<Definition>;

/// Drops the newline that opens a raw string.
void add(Prelude& prelude, const char* name, std::string_view text) {
  prelude.push_back({name, std::string(text.substr(1))});
}

void add_types(Prelude& prelude) {
  const auto alias = [&](const char* name, const char* type) {
    prelude.push_back({name, fmt::format("using {} = {};\n", name, type)});
  };
  alias("i8", "signed char");
  alias("i16", "short");
  alias("i32", "int");
  alias("i64", "long long");
  alias("u8", "unsigned char");
  alias("u16", "unsigned short");
  alias("u32", "unsigned int");
  alias("u64", "unsigned long long");
  alias("f16", "unsigned short");
  alias("bf16", "unsigned short");
}

void add_arithmetic(Prelude& prelude) {
  const auto generic = [&](const char* name, const char* inputs, const char* result) {
    prelude.push_back(
        {name, fmt::format("template <class T> __device__ T {}({}) {{ return {}; }}\n", name,
                           inputs, result)});
  };
  // These hide CUDA's own, which treat NaN and -0 differently.
  generic("min", "T a, T b", "b < a ? b : a");
  generic("max", "T a, T b", "a < b ? b : a");
  generic("wrapping_add", "T a, T b", "T(u64(a) + u64(b))");
  generic("wrapping_sub", "T a, T b", "T(u64(a) - u64(b))");
  generic("wrapping_mul", "T a, T b", "T(u64(a) * u64(b))");
  generic("wrapping_neg", "T a", "T(-u64(a))");
  generic("wrapping_abs", "T a", "a < 0 ? wrapping_neg(a) : a");
  add(prelude, "total_div", R"(
template <class T>
__device__ T total_div(T a, T b) {
  if (T(-1) < T(1) && b == T(-1)) return wrapping_neg(a);
  return b == 0 ? a : a / b;
}
)");
  add(prelude, "total_rem", R"(
template <class T>
__device__ T total_rem(T a, T b) {
  return b == 0 || (T(-1) < T(1) && b == T(-1)) ? 0 : a % b;
}
)");
}

/// The assembler of CUDA 13.0 takes the result of neg.s16 and abs.s16 for sign-extended, which for
/// -32768 it is not. Behind a plain cast the compiler would narrow 32-bit arithmetic to those.
void add_wrap(Prelude& prelude, DType dtype) {
  const std::string name = fmt::format("wrap_{}", name_of(dtype));
  prelude.push_back({name, fmt::format(R"(__device__ inline {0} {1}(u32 x) {{
  {0} y;
  asm("cvt.u16.u32 %0, %1;" : "=h"(y) : "r"(x));
  return y;
}}
)",
                                       name_of(dtype), name)});
}

/// Written in C++, the two halves of a product often become two multiplies, and a counter-based
/// engine does little else. Two equal asm statements become one.
void add_wide_product(Prelude& prelude) {
  add(prelude, "mul_wide", R"(
__device__ inline u64 mul_wide(u32 a, u32 b) {
  u64 product;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
}
)");
  add(prelude, "mul_lo_u32", R"(
__device__ inline u32 mul_lo_u32(u32 a, u32 b) { return mul_wide(a, b); }
)");
}

std::string mul_hi(DType dtype) {
  if (dtype == DType::u32) {
    return "mul_wide(a, b) >> 32";
  }
  if (size_of(dtype) == 8) {
    return is_signed(dtype) ? "__mul64hi(a, b)" : "__umul64hi(a, b)";
  }
  const char* wide = is_signed(dtype) ? "i64" : "u64";
  return fmt::format("({}(a) * b) >> {}", wide, bits_of(dtype));
}

void add_bit_operations(Prelude& prelude, DType dtype) {
  const std::string_view type = name_of(dtype);
  const auto define = [&](const char* stem, int arity, const std::string& result) {
    const std::string name = fmt::format("{}_{}", stem, type);
    const std::string second = arity == 2 ? fmt::format(", {} b", type) : "";
    prelude.push_back({name, fmt::format("__device__ inline {0} {1}({0} a{2}) {{ return {3}; }}\n",
                                         type, name, second, result)});
  };
  const int width = bits_of(dtype);
  const std::string bits =
      is_signed(dtype) ? fmt::format("{}(a)", name_of(unsigned_like(dtype))) : "a";
  const char* suffix = width == 64 ? "ll" : "";
  const std::string spare = width < 32 ? fmt::format(" - {}", 32 - width) : "";
  define("mul_hi", 2, mul_hi(dtype));
  define("rotl", 2, fmt::format("({0} << (b & {1})) | ({0} >> (-u32(b) & {1}))", bits, width - 1));
  define("leading_zeros", 1, fmt::format("__clz{}({}){}", suffix, bits, spare));
  define("popcount", 1, fmt::format("__popc{}({})", suffix, bits));
}

/// A cast out of range is undefined, but PTX's conversion saturates. It maps NaN to 0 only from
/// f32 to 32 bits.
void add_saturating_conversion(Prelude& prelude, DType from, DType to) {
  const std::string name = fmt::format("{}_to_{}", name_of(from), name_of(to));
  const std::string head =
      fmt::format("__device__ inline {} {}({} x)", name_of(to), name, type_name({from}));
  if (size_of(to) < 4) {
    const u64 highest = ir::all_ones(to) >> (is_signed(to) ? 1 : 0);
    const i64 lowest = is_signed(to) ? -static_cast<i64>(highest) - 1 : 0;
    prelude.push_back({name, fmt::format("{} {{ return min(max({}_to_i32(x), {}), {}); }}\n", head,
                                         name_of(from), lowest, highest)});
    return;
  }
  const bool nan_gives_zero = from == DType::f32 && size_of(to) == 4;
  prelude.push_back(
      {name, fmt::format(R"({} {{
  {} y;
  asm("cvt.rzi.{}{}.{} %0, %1;" : "={}"(y) : "{}"(x));
  return {};
}}
)",
                         head, name_of(to), is_signed(to) ? 's' : 'u', bits_of(to), name_of(from),
                         size_of(to) == 4 ? 'r' : 'l', from == DType::f32 ? 'f' : 'd',
                         nan_gives_zero ? "y" : "x == x ? y : 0")});
}

void add_half_conversions(Prelude& prelude) {
  add(prelude, "f16_to_f32", R"(
__device__ inline float f16_to_f32(f16 x) {
  float y;
  asm("cvt.f32.f16 %0, %1;" : "=f"(y) : "h"(x));
  return y;
}
)");
  add(prelude, "f32_to_f16", R"(
__device__ inline f16 f32_to_f16(float x) {
  f16 y;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(y) : "f"(x));
  return y;
}
)");
  add(prelude, "bf16_to_f32", R"(
__device__ inline float bf16_to_f32(bf16 x) { return __uint_as_float(u32(x) << 16); }
)");
  add(prelude, "f32_to_bf16", R"(
__device__ inline bf16 f32_to_bf16(float x) {
#if __CUDA_ARCH__ >= 800
  bf16 y;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(y) : "f"(x));
  return y;
#else
  const u32 bits = __float_as_uint(x);
  return x == x ? (bits + 0x7fff + ((bits >> 16) & 1)) >> 16 : 0x7fff;
#endif
}
)");
}

Prelude make_prelude() {
  Prelude prelude;
  add_types(prelude);
  std::ranges::move(line_definitions(), std::back_inserter(prelude));
  add_arithmetic(prelude);
  add_wrap(prelude, DType::i16);
  add_wrap(prelude, DType::u16);
  add_wide_product(prelude);
  // The narrow conversions use the one to i32, so that comes first.
  for (const DType integer : {DType::i32, DType::u32, DType::i64, DType::u64, DType::i8, DType::u8,
                              DType::i16, DType::u16}) {
    add_bit_operations(prelude, integer);
    add_saturating_conversion(prelude, DType::f32, integer);
    add_saturating_conversion(prelude, DType::f64, integer);
  }
  add_half_conversions(prelude);
  return prelude;
}

}  // namespace

std::span<const Definition> prelude() {
  static const Prelude definitions = make_prelude();
  return definitions;
}

}  // namespace variate::codegen::cuda
