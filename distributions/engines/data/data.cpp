#include "variate/distributions/engines/data/data.hpp"

// The assembler copies the files in. As C++ literals they would take seconds to compile.
asm(".pushsection .rodata\n"
    ".irp name, joe_kuo, mtgp32\n"
    "variate_\\name:\n"
    ".incbin \"" VARIATE_ENGINE_DATA
    "/\\name\\().bin\"\n"
    "variate_\\name\\()_end:\n"
    ".endr\n"
    ".popsection");

extern "C" {
[[gnu::visibility("hidden")]] extern const char variate_joe_kuo;
[[gnu::visibility("hidden")]] extern const char variate_joe_kuo_end;
[[gnu::visibility("hidden")]] extern const char variate_mtgp32;
[[gnu::visibility("hidden")]] extern const char variate_mtgp32_end;
}

namespace variate::engine_data {

std::string_view joe_kuo() {
  return {&variate_joe_kuo, &variate_joe_kuo_end};
}

std::string_view mtgp32() {
  return {&variate_mtgp32, &variate_mtgp32_end};
}

}  // namespace variate::engine_data
