#include "variate/codegen/cuda/prelude.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "variate/codegen/cuda/lines.hpp"
#include "variate/codegen/cuda/literals.hpp"
#include "variate/codegen/cuda/portable.hpp"

namespace variate::codegen::cuda {
namespace {

/// The assembler of CUDA 13.0 takes the result of neg.s16 and abs.s16 for sign-extended, which for
/// -32768 it is not. Behind a plain cast the compiler would narrow 32-bit arithmetic to those,
/// also for a result of 8 bits.
void add_wrap(Prelude& prelude, DType dtype) {
  const std::string name = fmt::format("wrap_{}", name_of(dtype));
  prelude.push_back({name, fmt::format(R"(__device__ inline {0} {1}(u32 x) {{
  u16 y;
  asm("cvt.u16.u32 %0, %1;" : "=h"(y) : "r"(x));
  return y;
}}
)",
                                       name_of(dtype), name)});
}

/// That assembler also merges min.u16 or max.u16 with a test of its result, and gets it wrong.
void add_promoted(Prelude& prelude, std::string_view operation) {
  const std::string name = fmt::format("promoted_{}", operation);
  prelude.push_back({name, fmt::format(R"(__device__ inline int {0}(int a, int b) {{
  int y;
  asm("{1}.s32 %0, %1, %2;" : "=r"(y) : "r"(a), "r"(b));
  return y;
}}
)",
                                       name, operation)});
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

/// A cast out of range is undefined, but PTX's conversion saturates. It maps NaN to 0 only from
/// f32 to 32 bits.
void add_saturating_conversion(Prelude& prelude, DType from, DType to) {
  const std::string name = fmt::format("{}_to_{}", name_of(from), name_of(to));
  const std::string head =
      fmt::format("__device__ inline {} {}({} x)", name_of(to), name, type_name({from}));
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

/// Instructions on two halves in one word. pack_halves.cpp calls them.
void add_pair_operations(Prelude& prelude, DType half) {
  const std::string_view type = name_of(half);
  const std::string round = fmt::format("round_{}_pair", type);
  prelude.push_back({round, fmt::format(R"(__device__ inline u32 {0}(float low, float high) {{
#if __CUDA_ARCH__ >= 800
  u32 pair;
  asm("cvt.rn.{1}x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
#else
  return f32_to_{1}(low) | u32(f32_to_{1}(high)) << 16;
#endif
}}
)",
                                        round, type)});
  for (const auto& [op, symbol] :
       {std::pair("add", '+'), std::pair("sub", '-'), std::pair("mul", '*')}) {
    const std::string name = fmt::format("{}_{}_pairs", op, type);
    prelude.push_back(
        {name, fmt::format(R"(__device__ inline u32 {0}(u32 a, u32 b) {{
#if __CUDA_ARCH__ >= {4}
  u32 pair;
  asm("{1}.rn.{2}x2 %0, %1, %2;" : "=r"(pair) : "r"(a), "r"(b));
  return pair;
#else
  return {5}({2}_to_f32(a) {3} {2}_to_f32(b), {2}_to_f32(a >> 16) {3} {2}_to_f32(b >> 16));
#endif
}}
)",
                           name, op, type, symbol, half == DType::f16 ? 530 : 900, round)});
  }
}

void add_subgroups(Prelude& prelude) {
  add(prelude, "shuffle", R"(
template <int Width>
__device__ __forceinline__ u32 shuffle(u32 x, u32 lane) { return __shfl_sync(~0u, x, lane, Width); }
)");
  add(prelude, "ballot", R"(
template <int Width>
__device__ __forceinline__ u32 ballot(bool vote) {
  return __ballot_sync(~0u, vote) >> (threadIdx.x & (32 - Width)) & (~0u >> (32 - Width));
}
)");
}

Prelude make_prelude() {
  Prelude intrinsics;
  for (const DType narrow : {DType::i8, DType::u8, DType::i16, DType::u16}) {
    add_wrap(intrinsics, narrow);
  }
  add_promoted(intrinsics, "min");
  add_promoted(intrinsics, "max");
  add_wide_product(intrinsics);
  for (const DType integer : wide_integers) {
    add_saturating_conversion(intrinsics, DType::f32, integer);
    add_saturating_conversion(intrinsics, DType::f64, integer);
  }
  add_half_conversions(intrinsics);
  add_pair_operations(intrinsics, DType::f16);
  add_pair_operations(intrinsics, DType::bf16);
  add_subgroups(intrinsics);
  Prelude prelude = portable_prelude(intrinsics);
  std::ranges::move(wide_access_definitions(), std::back_inserter(prelude));
  return prelude;
}

}  // namespace

std::span<const Definition> prelude() {
  static const auto& definitions = *new Prelude(make_prelude());
  return definitions;
}

}  // namespace variate::codegen::cuda
