#include "variate/codegen/c_like/writer.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace variate::codegen {
namespace {

constexpr std::size_t page_width = 100;
constexpr std::size_t least_room = 40;  // However deep the nesting.
constexpr std::string_view one_indent = "  ";
constexpr std::size_t nowhere = std::string_view::npos;

/// How brackets change the depth. An operator has spaces round it, and a template's bracket not.
int depth_change(std::string_view code, std::size_t at) {
  const char before = at == 0 ? ' ' : code[at - 1];
  const char after = at + 1 == code.size() ? ' ' : code[at + 1];
  switch (code[at]) {
    case '(':
    case '[':
    case '{': return 1;
    case ')':
    case ']':
    case '}': return -1;
    case '<': return before != ' ' && before != '<' && after != ' ' ? 4 : 0;
    case '>': return before != ' ' && before != '-' && before != '>' ? -4 : 0;
    default: return 0;
  }
}

/// After a comma, else after an operator, else anywhere.
int cost_of_break_after(char c) {
  if (c == ',' || c == ';') {
    return 0;
  }
  return std::string_view("&|^+-*/?=").find(c) != nowhere ? 1 : 12;
}

/// The last of the spaces that fit and lie in the fewest brackets.
std::size_t break_in_code(std::string_view code, std::size_t room) {
  std::size_t best = nowhere;
  int least = 0;
  int depth = 0;
  for (std::size_t at = 0; at <= room; ++at) {
    depth += depth_change(code, at);
    if (code[at] == ' ' && at > room / 3) {
      const int cost = 2 * depth + cost_of_break_after(code[at - 1]);
      if (best == nowhere || cost <= least) {
        best = at;
        least = cost;
      }
    }
  }
  return best != nowhere ? best : code.find(' ', room);
}

std::size_t break_in_prose(std::string_view text, std::size_t room) {
  const std::size_t space = text.rfind(' ', room);
  return space != nowhere ? space : text.find(' ');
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

void Writer::line(std::string_view code, std::string_view tags) {
  wrap(code, {indent_, indent_ + "    ", tags}, break_in_code);
}

void Writer::open(std::string_view head, std::string_view tags) {
  line(fmt::format("{} {{", head), tags);
  indent_ += one_indent;
}

void Writer::reopen(std::string_view head, std::string_view tags) {
  indent_.resize(indent_.size() - one_indent.size());
  open(fmt::format("}} {}", head), tags);
}

void Writer::close(std::string_view tail) {
  indent_.resize(indent_.size() - one_indent.size());
  line(fmt::format("}}{}", tail));
}

void Writer::short_block(std::string_view head, std::string_view statement, std::string_view tags) {
  const std::string whole = fmt::format("{} {{ {} }}", head, statement);
  if (indent_.size() + whole.size() <= page_width) {
    line(whole, tags);
    return;
  }
  open(head);
  line(statement, tags);
  close();
}

void Writer::comment(std::string_view text) {
  wrap(printable(text), {indent_ + "// ", indent_ + "// "}, break_in_prose);
}

void Writer::wrap(std::string_view text, const Frame& frame, FindBreak find_break) {
  std::string_view margin = frame.first_margin;
  while (true) {
    const std::size_t room = page_width - std::min(margin.size(), page_width - least_room);
    const std::size_t end = text.size() <= room ? nowhere : find_break(text, room);
    text_.append(margin).append(text.substr(0, end)).append(frame.tags).append("\n");
    if (end == nowhere) {
      return;
    }
    text.remove_prefix(end + 1);
    margin = frame.next_margin;
  }
}

}  // namespace variate::codegen
