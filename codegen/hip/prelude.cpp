#include "variate/codegen/hip/prelude.hpp"

#include <fmt/core.h>

#include "variate/codegen/cuda/lines.hpp"
#include "variate/codegen/cuda/literals.hpp"
#include "variate/codegen/cuda/portable.hpp"
#include "variate/ir/core/bits.hpp"

namespace variate::codegen::hip {
namespace {

using cuda::Prelude;

void define(Prelude& prelude, std::string_view result, const std::string& name,
            std::string_view inputs, std::string_view value) {
  prelude.push_back({name, fmt::format("__device__ inline {} {}({}) {{ return {}; }}\n", result,
                                       name, inputs, value)});
}

void add_bit_casts(Prelude& prelude) {
  const auto cast = [&](const char* name, const char* to, const char* from) {
    define(prelude, to, name, fmt::format("{} x", from),
           fmt::format("__builtin_bit_cast({}, x)", to));
  };
  cast("__int_as_float", "float", "i32");
  cast("__uint_as_float", "float", "u32");
  cast("__float_as_int", "i32", "float");
  cast("__float_as_uint", "u32", "float");
  cast("__longlong_as_double", "double", "i64");
  cast("__double_as_longlong", "i64", "double");
  define(prelude, "void*", "memcpy", "void* to, const void* from, u64 n",
         "__builtin_memcpy(to, from, n)");
}

void add_integer_functions(Prelude& prelude) {
  define(prelude, "i8", "wrap_i8", "u32 x", "i8(x)");
  define(prelude, "u8", "wrap_u8", "u32 x", "u8(x)");
  define(prelude, "i16", "wrap_i16", "u32 x", "i16(x)");
  define(prelude, "u16", "wrap_u16", "u32 x", "u16(x)");
  define(prelude, "int", "promoted_min", "int a, int b", "b < a ? b : a");
  define(prelude, "int", "promoted_max", "int a, int b", "a < b ? b : a");
  define(prelude, "u64", "mul_wide", "u32 a, u32 b", "u64(a) * b");
  define(prelude, "u32", "mul_lo_u32", "u32 a, u32 b", "mul_wide(a, b)");
  define(prelude, "i64", "__mul64hi", "i64 a, i64 b", "(__int128_t(a) * b) >> 64");
  define(prelude, "u64", "__umul64hi", "u64 a, u64 b", "(__uint128_t(a) * b) >> 64");
  define(prelude, "int", "__clz", "u32 x", "x == 0 ? 32 : __builtin_clz(x)");
  define(prelude, "int", "__clzll", "u64 x", "x == 0 ? 64 : __builtin_clzll(x)");
  define(prelude, "int", "__popc", "u32 x", "__builtin_popcount(x)");
  define(prelude, "int", "__popcll", "u64 x", "__builtin_popcountll(x)");
}

void add_real_functions(Prelude& prelude, const std::string& type, const std::string& suffix) {
  for (const std::string stem : {"fabs", "sqrt", "floor", "rint"}) {
    define(prelude, type, stem + suffix, type + " x",
           fmt::format("__builtin_{}{}(x)", stem, suffix));
  }
  define(prelude, type, "fma" + suffix, fmt::format("{0} a, {0} b, {0} c", type),
         fmt::format("__builtin_fma{}(a, b, c)", suffix));
}

/// For AMD's GPUs, these builtins become the hardware's approximations.
void add_native_functions(Prelude& prelude) {
  for (const char* name : {"logf", "expf", "sinf", "cosf"}) {
    define(prelude, "float", fmt::format("__{}", name), "float x",
           fmt::format("__builtin_{}(x)", name));
  }
}

/// A cast out of range is undefined. Both bounds are exact as floats.
void add_saturating_conversion(Prelude& prelude, DType from, DType to) {
  constexpr const char* text = R"(__device__ inline {to} {name}({from} x) {{
  if (x >= 0x1p{bits}f) return {highest};
  if (x <= {bound}) return {lowest};
  return x == x ? {to}(x) : 0;
}}
)";
  const std::string name = fmt::format("{}_to_{}", name_of(from), name_of(to));
  const int bits = bits_of(to) - (is_signed(to) ? 1 : 0);
  const u64 highest = ir::largest(to);
  const auto literal = [&](u64 value) { return cuda::literal(to, value, Radix::decimal).text; };
  prelude.push_back(
      {name, fmt::format(text, fmt::arg("name", name), fmt::arg("to", name_of(to)),
                         fmt::arg("from", cuda::type_name({from})), fmt::arg("bits", bits),
                         fmt::arg("bound", is_signed(to) ? fmt::format("-0x1p{}f", bits) : "0"),
                         fmt::arg("highest", literal(highest)),
                         fmt::arg("lowest", literal(ir::all_ones(to) - highest)))});
}

void add_synchronisation(Prelude& prelude) {
  const auto atomic = [&](const char* name, const char* builtin) {
    prelude.push_back({name, fmt::format(R"(template <class T>
__device__ T {}(T* cell, T x) {{
  return __hip_atomic_{}(cell, x, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}}
)",
                                         name, builtin)});
  };
  atomic("atomicAdd", "fetch_add");
  atomic("atomicMin", "fetch_min");
  atomic("atomicMax", "fetch_max");
  atomic("atomicAnd", "fetch_and");
  atomic("atomicOr", "fetch_or");
  atomic("atomicXor", "fetch_xor");
  atomic("atomicExch", "exchange");
  cuda::add(prelude, "atomicCAS", R"(
template <class T>
__device__ T atomicCAS(T* cell, T expected, T x) {
  __hip_atomic_compare_exchange_strong(cell, &expected, x, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       __HIP_MEMORY_SCOPE_AGENT);
  return expected;
}
)");
  cuda::add(prelude, "__syncthreads", R"(
__device__ __forceinline__ void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
)");
}

/// A wide access needs no alignment here. Left to join the elements itself, the compiler often
/// stops at 8 bytes.
void add_wide_access(Prelude& prelude, int bytes) {
  constexpr const char* type =
      "typedef u32 Bytes{0} __attribute__((vector_size({0}), aligned(1), may_alias));\n";
  constexpr const char* load = R"(template <int N, class T>
__device__ __forceinline__ Line<T, N> {1}(const T* from) {{
  Line<T, N> line;
  for (int k = 0; k < sizeof line / {0}; ++k) ((Bytes{0}*)&line)[k] = ((const Bytes{0}*)from)[k];
  return line;
}}
)";
  constexpr const char* store = R"(template <class T, int N>
__device__ __forceinline__ void {1}(T* to, Line<T, N> line) {{
  for (int k = 0; k < sizeof line / {0}; ++k) ((Bytes{0}*)to)[k] = ((const Bytes{0}*)&line)[k];
}}
)";
  prelude.push_back({fmt::format("Bytes{}", bytes), fmt::format(type, bytes)});
  for (const bool is_aligned : {false, true}) {
    const std::string loader = cuda::wide_access_name("load", bytes, is_aligned);
    const std::string storer = cuda::wide_access_name("store", bytes, is_aligned);
    prelude.push_back({loader, fmt::format(load, bytes, loader)});
    prelude.push_back({storer, fmt::format(store, bytes, storer)});
  }
}

/// A wavefront has 32 or 64 lanes, so it holds whole subgroups.
void add_subgroups(Prelude& prelude) {
  define(prelude, "u32", "wavefront_lane", "",
         "__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0))");
  cuda::add(prelude, "shuffle", R"(
template <int Width>
__device__ __forceinline__ u32 shuffle(u32 x, u32 lane) {
  return __builtin_amdgcn_ds_bpermute(((wavefront_lane() & -Width) + lane % Width) * 4, x);
}
)");
  cuda::add(prelude, "ballot", R"(
template <int Width>
__device__ __forceinline__ u32 ballot(bool vote) {
  constexpr int not_equal = 33;
  const u64 votes = __builtin_amdgcn_uicmp(vote, 0, not_equal);
  return u32(votes >> (wavefront_lane() & -Width)) & (~0u >> (32 - Width));
}
)");
}

Prelude make_prelude() {
  Prelude intrinsics;
  add_bit_casts(intrinsics);
  add_integer_functions(intrinsics);
  add_real_functions(intrinsics, "float", "f");
  add_real_functions(intrinsics, "double", "");
  add_native_functions(intrinsics);
  for (const DType integer : cuda::wide_integers) {
    add_saturating_conversion(intrinsics, DType::f32, integer);
    add_saturating_conversion(intrinsics, DType::f64, integer);
  }
  add_synchronisation(intrinsics);
  add_subgroups(intrinsics);
  Prelude prelude = cuda::portable_prelude(intrinsics);
  for (const int bytes : {4, 8, 16}) {
    add_wide_access(prelude, bytes);
  }
  return prelude;
}

}  // namespace

std::span<const Definition> prelude() {
  static const auto& definitions = *new Prelude(make_prelude());
  return definitions;
}

}  // namespace variate::codegen::hip
