#include "tools/cli/output/terminal.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/cli/output/output_file.hpp"
#include "tools/cli/output/wording.hpp"

namespace variate::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

constexpr double seconds_between_frames = 0.05;
constexpr int room_for_figures = 44;

std::string bar(double fraction, int width) {
  const bool unicode = has_unicode();
  std::string text;
  for (int cell = 0; cell < width; ++cell) {
    if (cell + 0.5 < fraction * width) {
      text += unicode ? "█" : "#";
    } else {
      text += unicode ? "░" : ".";
    }
  }
  return text;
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

Progress::~Progress() {
  if (drawn_at_ > 0) {
    tell("\r\x1b[K");
  }
}

void Progress::advance(std::uint64_t count) {
  done_ += count;
  if (seconds() - drawn_at_ >= seconds_between_frames && is_terminal()) {
    drawn_at_ = seconds();
    draw();
  }
}

double Progress::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Progress::draw() const {
  const double fraction = static_cast<double>(done_) / static_cast<double>(total_);
  const double rate = static_cast<double>(done_) / drawn_at_;
  const std::string figures = fmt::format(" {:3.0f}%  {}, {:.0f} s left", 100 * fraction,
                                          rate_text(rate), drawn_at_ / fraction - drawn_at_);
  // A line that wraps could not be drawn over.
  const int columns = terminal_columns() - 1;
  const int width = std::clamp(columns - room_for_figures, 0, 40);
  tell("\r" + accented(bar(fraction, width)) + figures.substr(0, columns - width) + "\x1b[K");
}

}  // namespace variate::cli
