#include "variate/runtime/inspect/web/assets.hpp"

#include <string>

#include "variate/ir/support/error.hpp"

// The assembler copies the files in: each path and each text, with a zero after it.
asm(".pushsection .rodata\n"
    "variate_web_assets:\n"
    ".irp path, " VARIATE_WEB_ASSETS
    "\n"
    ".asciz \"\\path\"\n"
    ".incbin \"" VARIATE_SOURCE_FOLDER
    "\\path\"\n"
    ".byte 0\n"
    ".endr\n"
    ".byte 0\n"
    ".popsection");

// NOLINTNEXTLINE(modernize-avoid-c-arrays): only the assembler knows its length.
extern "C" [[gnu::visibility("hidden")]] const char variate_web_assets[];

namespace variate::runtime::web {

std::string_view asset(std::string_view name) {
  if (const auto text = library_source("runtime/inspect/web/" + std::string(name))) {
    return *text;
  }
  throw InternalError("a file of the web pages is missing from the build");
}

std::optional<std::string_view> library_source(std::string_view path) {
  for (const char* next = variate_web_assets; *next != '\0';) {
    const std::string_view own_path = next;
    const std::string_view text = next + own_path.size() + 1;
    if (own_path == path) {
      return text;
    }
    next += own_path.size() + text.size() + 2;
  }
  return std::nullopt;
}

std::string_view source_folder() {
  return VARIATE_SOURCE_FOLDER;
}

}  // namespace variate::runtime::web
