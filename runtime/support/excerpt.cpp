#include "variate/runtime/support/excerpt.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "variate/ir/text/listing.hpp"

namespace variate::runtime {
namespace {

constexpr std::size_t context_lines = 3;

/// 0 if the text names none.
std::size_t line_named_in(std::string_view text, std::string_view file_name) {
  const std::size_t at = text.find(file_name);
  std::size_t line = 0;
  if (at != std::string_view::npos && at + file_name.size() < text.size()) {
    std::from_chars(text.data() + at + file_name.size() + 1, text.data() + text.size(), line);
  }
  return line;
}

}  // namespace

std::string lines_around(std::string_view source, std::size_t line) {
  const Listing lines = ir::read_tags(source);
  if (line == 0 || line > lines.size()) {
    return "";
  }
  std::string text;
  const std::size_t last = std::min(line + context_lines, lines.size());
  for (std::size_t k = line - std::min(line - 1, context_lines); k <= last; ++k) {
    text += fmt::format("\n{} {:>5} | {}", k == line ? '>' : ' ', k, lines[k - 1].text);
  }
  return text;
}

std::string with_excerpt(const std::string& message, std::string_view file_name,
                         std::string_view source) {
  // Warnings may come first.
  std::size_t line = 0;
  for (const ListedLine& each : ir::read_tags(message)) {
    const std::size_t named = line_named_in(each.text, file_name);
    if (line == 0 && each.text.find("warning") == std::string::npos) {
      line = named;
    }
  }
  return message.substr(0, message.find_last_not_of(" \n") + 1) + lines_around(source, line);
}

}  // namespace variate::runtime
