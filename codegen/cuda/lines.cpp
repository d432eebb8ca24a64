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
__device__ __forceinline__ Line<T, N> load_{bytes}_bytes(const T* from) {{
  if (u64(from) % {bytes} != 0) return load_elements<N>(from);
  Line<u32, sizeof(T) * N / 4> words;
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
__device__ __forceinline__ void store_{bytes}_bytes(T* to, Line<T, N> line) {{
  if (u64(to) % {bytes} != 0) return store_elements(to, line);
  const auto words = reinterpret<Line<u32, sizeof line / 4>>(line);
  for (int k = 0; k < sizeof words / {bytes}; ++k) {{
    const u32* w = &words.at[{words} * k];
    asm volatile("st.global.{type} [%{words}], {registers};"
        :: {operands},
           "l"(__cvta_generic_to_global(to) + {bytes} * k) : "memory");
  }}
}}
)";

Definition define(std::string_view verb, const char* text, std::string_view constraint,
                  const WideAccess& access) {
  std::string operands;
  for (int k = 0; k < access.bytes / 4; ++k) {
    operands += fmt::format(R"({}"{}"(w[{}]))", k == 0 ? "" : ", ", constraint, k);
  }
  return {fmt::format("{}_{}_bytes", verb, access.bytes),
          fmt::format(fmt::runtime(text), fmt::arg("bytes", access.bytes),
                      fmt::arg("words", access.bytes / 4), fmt::arg("type", access.type),
                      fmt::arg("registers", access.registers), fmt::arg("operands", operands))};
}

std::string helper_for(std::string_view verb, Type type) {
  const int element = size_of(type.scalar);
  const auto* widest = std::ranges::find_if(wide_accesses, [&](const WideAccess& access) {
    return access.bytes > element && element * type.width % access.bytes == 0;
  });
  return widest == wide_accesses.end() ? fmt::format("{}_elements", verb)
                                       : fmt::format("{}_{}_bytes", verb, widest->bytes);
}

}  // namespace

std::vector<Definition> wide_access_definitions() {
  std::vector<Definition> definitions;
  for (const WideAccess& access : wide_accesses) {
    definitions.push_back(define("load", load_text, "=r", access));
    definitions.push_back(define("store", store_text, "r", access));
  }
  return definitions;
}

std::string line_loader(Type type) {
  return fmt::format("{}<{}>", helper_for("load", type), type.width);
}

std::string line_storer(Type type) {
  return helper_for("store", type);
}

}  // namespace variate::codegen::cuda
