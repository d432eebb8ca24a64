#include "variate/codegen/c_like/writer.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace variate::codegen {
namespace {

constexpr std::size_t page_width = 100;
constexpr std::size_t least_room = 40;  // However deep the nesting.
constexpr std::string_view one_indent = "  ";

/// The place of the space at which to break `text`: after the last comma that fits, if that is not
/// too early, or else the last space that fits, or else the first.
std::size_t break_point(std::string_view text, std::size_t room) {
  const std::size_t comma = text.rfind(", ", room - 1);
  if (comma != std::string_view::npos && comma > room / 2) {
    return comma + 1;
  }
  const std::size_t space = text.rfind(' ', room);
  return space != std::string_view::npos ? space : text.find(' ');
}

/// A backslash is escaped too, since at the end of a line it would swallow the next.
std::string printable(std::string_view text) {
  std::string result;
  for (const unsigned char c : text) {
    if (c >= ' ' && c <= '~' && c != '\\') {
      result += static_cast<char>(c);
    } else {
      result += fmt::format("\\x{:02x}", c);
    }
  }
  return result;
}

}  // namespace

void Writer::line(std::string_view code) {
  wrap(code, indent_, indent_ + "    ");
}

void Writer::open(std::string_view head) {
  line(fmt::format("{} {{", head));
  indent_ += one_indent;
}

void Writer::reopen(std::string_view head) {
  indent_.resize(indent_.size() - one_indent.size());
  open(fmt::format("}} {}", head));
}

void Writer::close(std::string_view tail) {
  indent_.resize(indent_.size() - one_indent.size());
  line(fmt::format("}}{}", tail));
}

void Writer::comment(std::string_view text) {
  wrap(printable(text), indent_ + "// ", indent_ + "// ");
}

void Writer::wrap(std::string_view text, std::string first_margin, const std::string& next_margin) {
  std::string margin = std::move(first_margin);
  while (true) {
    const std::size_t room = page_width - std::min(margin.size(), page_width - least_room);
    const std::size_t end = text.size() <= room ? std::string_view::npos : break_point(text, room);
    text_.append(margin).append(text.substr(0, end)).append("\n");
    if (end == std::string_view::npos) {
      return;
    }
    text.remove_prefix(end + 1);
    margin = next_margin;
  }
}

}  // namespace variate::codegen
