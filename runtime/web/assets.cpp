#include "variate/runtime/web/assets.hpp"

#include "variate/ir/error.hpp"

// The assembler copies the files in: each name and each text, with a zero after it.
asm(".pushsection .rodata\n"
    "variate_web_assets:\n"
    ".irp name, " VARIATE_WEB_ASSETS
    "\n"
    ".asciz \"\\name\"\n"
    ".incbin \"" VARIATE_WEB_FOLDER
    "/\\name\"\n"
    ".byte 0\n"
    ".endr\n"
    ".byte 0\n"
    ".popsection");

// NOLINTNEXTLINE(modernize-avoid-c-arrays): only the assembler knows its length.
extern "C" [[gnu::visibility("hidden")]] const char variate_web_assets[];

namespace variate::runtime::web {

std::string_view asset(std::string_view name) {
  for (const char* next = variate_web_assets; *next != '\0';) {
    const std::string_view own_name = next;
    const std::string_view text = next + own_name.size() + 1;
    if (own_name == name) {
      return text;
    }
    next += own_name.size() + text.size() + 2;
  }
  throw InternalError("a file of the web pages is missing from the build");
}

}  // namespace variate::runtime::web
