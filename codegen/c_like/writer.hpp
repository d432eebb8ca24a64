#pragma once

#include <string>
#include <string_view>

namespace variate::codegen {

/// Lays out source text: indents blocks, and breaks long lines at a space.
class Writer {
 public:
  void line(std::string_view code);
  void blank_line() { text_ += '\n'; }

  /// Writes "head {".
  void open(std::string_view head);
  /// Writes "} head {".
  void reopen(std::string_view head);
  /// Writes "}" and `tail`.
  void close(std::string_view tail = "");

  /// Any bytes at all stay inside the comment.
  void comment(std::string_view text);

  const std::string& text() const { return text_; }

 private:
  void wrap(std::string_view text, std::string first_margin, const std::string& next_margin);

  std::string text_;
  std::string indent_;
};

}  // namespace variate::codegen
