#include "variate/codegen/cuda/portable.hpp"

#include <fmt/core.h>

#include "variate/codegen/cuda/literals.hpp"
#include "variate/ir/core/bits.hpp"

namespace variate::codegen::cuda {
namespace {

constexpr const char* line_type = R"(// Aligned for the widest access that divides it.
template <class T, int N>
struct alignas(sizeof(T) * N % 16 == 0 ? 16 : sizeof(T) * (N & -N)) Line {
  T at[N];
  __device__ T operator[](int k) const { return at[k]; }
};
)";

constexpr const char* reinterpret = R"(template <class To, class From>
__device__ To reinterpret(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}
)";

constexpr const char* load_elements = R"(template <int N, class T>
__device__ Line<T, N> load_elements(const T* from) {
  Line<T, N> line;
  for (int k = 0; k < N; ++k) line.at[k] = from[k];
  return line;
}
)";

constexpr const char* store_elements = R"(template <class T, int N>
__device__ void store_elements(T* to, Line<T, N> line) {
  for (int k = 0; k < N; ++k) to[k] = line[k];
}
)";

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
  alias("e4m3", "unsigned char");
  alias("e5m2", "unsigned char");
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
  generic("select", "bool c, T a, T b", "c ? a : b");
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

void add_narrow_conversion(Prelude& prelude, DType from, DType to) {
  const std::string name = fmt::format("{}_to_{}", name_of(from), name_of(to));
  const u64 highest = ir::largest(to);
  const i64 lowest = is_signed(to) ? -static_cast<i64>(highest) - 1 : 0;
  prelude.push_back(
      {name,
       fmt::format("__device__ inline {} {}({} x) {{ return min(max({}_to_i32(x), {}), {}); }}\n",
                   name_of(to), name, type_name({from}), name_of(from), lowest, highest)});
}

}  // namespace

void add(Prelude& prelude, const char* name, std::string_view text) {
  prelude.push_back({name, std::string(text.substr(1))});
}

Prelude portable_prelude(const Prelude& intrinsics) {
  Prelude prelude;
  add_types(prelude);
  prelude.insert(prelude.end(), intrinsics.begin(), intrinsics.end());
  prelude.insert(prelude.end(), {{"Line", line_type},
                                 {"reinterpret", reinterpret},
                                 {"load_elements", load_elements},
                                 {"store_elements", store_elements}});
  add_arithmetic(prelude);
  for (const DType integer : wide_integers) {
    add_bit_operations(prelude, integer);
  }
  for (const DType integer : {DType::i8, DType::u8, DType::i16, DType::u16}) {
    add_bit_operations(prelude, integer);
    add_narrow_conversion(prelude, DType::f32, integer);
    add_narrow_conversion(prelude, DType::f64, integer);
  }
  return prelude;
}

}  // namespace variate::codegen::cuda
