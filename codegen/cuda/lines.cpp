#include "variate/codegen/cuda/lines.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace variate::codegen::cuda {
namespace {

/// An access of some 32-bit words. It is written in PTX because the compiler takes a copy of a
/// struct apart, and does not always join it again.
struct WideAccess {
  int bytes;
  const char* type;
  const char* registers;
};

constexpr std::array wide_accesses = {
    WideAccess{16, "v4.b32", "{%0, %1, %2, %3}"},
    WideAccess{8, "v2.b32", "{%0, %1}"},
    WideAccess{4, "b32", "%0"},
};

constexpr const char* load_text = R"(template <int N, class T>
__device__ __forceinline__ Line<T, N> {name}(const T* from) {{
{test}  Line<u32, sizeof(T) * N / 4> words;
  for (int k = 0; k < sizeof words / {bytes}; ++k) {{
    u32* w = &words.at[{words} * k];
    asm volatile("ld.global.{type} {registers}, [%{words}];"
        : {operands}
        : "l"(__cvta_generic_to_global(from) + {bytes} * k) : "memory");
  }}
  return reinterpret<Line<T, N>>(words);
}}
)";

constexpr const char* store_text = R"(template <class T, int N>
__device__ __forceinline__ void {name}(T* to, Line<T, N> line) {{
{test}  const auto words = reinterpret<Line<u32, sizeof line / 4>>(line);
  for (int k = 0; k < sizeof words / {bytes}; ++k) {{
    const u32* w = &words.at[{words} * k];
    asm volatile("st.global.{type} [%{words}], {registers};"
        :: {operands},
           "l"(__cvta_generic_to_global(to) + {bytes} * k) : "memory");
  }}
}}
)";

/// A kind of access, and what its helper does at an address that is not aligned.
struct Verb {
  std::string_view name;
  const char* text;
  std::string_view constraint;
  const char* test;
};

constexpr Verb load{"load", load_text, "=r",
                    "  if (u64(from) % {} != 0) return load_elements<N>(from);\n"};
constexpr Verb store{"store", store_text, "r",
                     "  if (u64(to) % {} != 0) return store_elements(to, line);\n"};

Definition define(const Verb& verb, const WideAccess& access, bool is_aligned) {
  std::string operands;
  for (int k = 0; k < access.bytes / 4; ++k) {
    operands += fmt::format(R"({}"{}"(w[{}]))", k == 0 ? "" : ", ", verb.constraint, k);
  }
  const std::string name = wide_access_name(verb.name, access.bytes, is_aligned);
  const std::string test = is_aligned ? "" : fmt::format(fmt::runtime(verb.test), access.bytes);
  return {name, fmt::format(fmt::runtime(verb.text), fmt::arg("name", name), fmt::arg("test", test),
                            fmt::arg("bytes", access.bytes), fmt::arg("words", access.bytes / 4),
                            fmt::arg("type", access.type), fmt::arg("registers", access.registers),
                            fmt::arg("operands", operands))};
}

std::string helper_for(const Verb& verb, Type type, bool is_aligned) {
  const int element = size_of(type.scalar);
  const auto* widest = std::ranges::find_if(wide_accesses, [&](const WideAccess& access) {
    return access.bytes > element && element * type.width % access.bytes == 0;
  });
  return widest == wide_accesses.end() ? fmt::format("{}_elements", verb.name)
                                       : wide_access_name(verb.name, widest->bytes, is_aligned);
}

}  // namespace

std::string wide_access_name(std::string_view verb, int bytes, bool is_aligned) {
  return fmt::format("{}_{}_{}bytes", verb, bytes, is_aligned ? "aligned_" : "");
}

std::vector<Definition> wide_access_definitions() {
  std::vector<Definition> definitions;
  for (const WideAccess& access : wide_accesses) {
    for (const bool is_aligned : {false, true}) {
      definitions.push_back(define(load, access, is_aligned));
      definitions.push_back(define(store, access, is_aligned));
    }
  }
  return definitions;
}

std::string line_loader(Type type, bool is_aligned) {
  return fmt::format("{}<{}>", helper_for(load, type, is_aligned), type.width);
}

std::string line_storer(Type type, bool is_aligned) {
  return helper_for(store, type, is_aligned);
}

}  // namespace variate::codegen::cuda
