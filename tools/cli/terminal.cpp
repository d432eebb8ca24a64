#include "tools/cli/terminal.hpp"

#include <cstdlib>

#include <sys/ioctl.h>
#include <unistd.h>

namespace variate::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

bool is_terminal() {
  return isatty(STDERR_FILENO) == 1 && variable("TERM") != "dumb";
}

int terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool has_unicode() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    if (const std::string_view locale = variable(name); !locale.empty()) {
      return locale.ends_with("UTF-8") || locale.ends_with("utf8");
    }
  }
  return false;
}

std::string accented(const std::string& text) {
  return is_terminal() && variable("NO_COLOR").empty() ? "\x1b[36m" + text + "\x1b[0m" : text;
}

}  // namespace variate::cli
