#pragma once

#include <string>
#include <string_view>

namespace variate::codegen {

/// Lays out source text: indents blocks, and breaks long lines at a space. `tags` are those of
/// ir/text/listing.hpp.
class Writer {
 public:
  void line(std::string_view code, std::string_view tags = {});
  void blank_line() { text_ += '\n'; }

  /// Writes "head {".
  void open(std::string_view head, std::string_view tags = {});
  /// Writes "} head {".
  void reopen(std::string_view head, std::string_view tags = {});
  /// Writes "}" and `tail`.
  void close(std::string_view tail = "");
  /// Writes "head { statement }", on one line if it fits.
  void short_block(std::string_view head, std::string_view statement, std::string_view tags = {});

  /// Escapes `text`, so that no bytes can end the comment.
  void comment(std::string_view text);

  const std::string& text() const { return text_; }

 private:
  /// What comes before and after each piece of a line.
  struct Frame {
    std::string first_margin;
    std::string next_margin;
    std::string_view tags = {};
  };
  using FindBreak = std::size_t (*)(std::string_view text, std::size_t room);

  void wrap(std::string_view text, const Frame& frame, FindBreak find_break);

  std::string text_;
  std::string indent_;
};

}  // namespace variate::codegen
