#include "variate/codegen/cuda/reserved.hpp"

#include <algorithm>

#include "variate/codegen/c_like/names.hpp"

namespace variate::codegen::cuda {
namespace {

constexpr std::string_view words =
    // Keywords.
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if inline int long mutable namespace new noexcept not"
    " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " restrict return short signed sizeof static static_assert static_cast struct switch template"
    " this thread_local throw true try typedef typeid typename typeof union unsigned using virtual"
    " void volatile wchar_t while xor xor_eq"
    // Built-in variables, and the functions that the dialect calls.
    " blockDim blockIdx gridDim threadIdx warpSize"
    " atomicAdd atomicAnd atomicCAS atomicExch atomicMax atomicMin atomicOr atomicXor"
    " fabs fabsf floor floorf fma fmaf memcpy rint rintf sqrt sqrtf"
    // Macros of NVRTC, and of the C headers that nvcc includes.
    " alloca assert errno linux math_errhandling offsetof stderr stdin stdout unix"
    " va_arg va_copy va_end va_start ";

constexpr std::string_view globals =
    " daylight dim3 fd_mask fd_set getdate_err half half2 libraryPropertyType main nv signgam std"
    " timezone tzname u_char u_int u_long u_short uchar uint ullong ulong ushort"
    " assert_perror be16toh be32toh be64toh htobe16 htobe32 htobe64 htole16 htole32 htole64 isascii"
    " issubnormal le16toh le32toh le64toh strdupa strndupa toascii ";

/// As float4, uchar2 or double4_16a.
bool is_vector_type(std::string_view name) {
  if (name.ends_with("_16a") || name.ends_with("_32a")) {
    name.remove_suffix(4);
  }
  if (name.starts_with('u')) {
    name.remove_prefix(1);
  }
  if (name.empty() || name.back() < '1' || name.back() > '4') {
    return false;
  }
  name.remove_suffix(1);
  return is_among(" char short int long longlong float double ", name);
}

/// Any such name may be a macro in some release: NULL, NV_IS_HOST, cudaStreamDefault.
bool looks_like_macro(std::string_view name) {
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  const bool is_upper_case =
      name.size() > 2 && is_capital(name[0]) && (is_capital(name[1]) || name[1] == '_');
  return is_upper_case || name.starts_with("cuda");
}

}  // namespace

bool is_reserved(std::string_view name, std::span<const Definition> prelude) {
  return looks_like_macro(name) || is_among(words, name) ||
         std::ranges::find(prelude, name, &Definition::name) != prelude.end();
}

bool is_global(std::string_view name) {
  const bool is_of_ctype = (name.starts_with("is") || name == "toascii_l") && name.ends_with("_l");
  const bool is_type = name.ends_with("_t") && !name.ends_with("student_t");
  return is_among(globals, name) || is_vector_type(name) || is_type || is_of_ctype;
}

}  // namespace variate::codegen::cuda
