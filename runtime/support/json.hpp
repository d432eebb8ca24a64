#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "variate/ir/core/type.hpp"

namespace variate::runtime {

/// JSON for writing. It is all ASCII and holds no `<`, so it may also stand in a script in a page.
class Json {
 public:
  using Member = std::pair<std::string, Json>;

  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(bool truth) : text_(truth ? "true" : "false") {}
  Json(u64 number) : text_(std::to_string(number)) {}
  /// One that is not finite becomes null.
  Json(double number);

  static Json array(std::vector<Json> items);
  static Json object(std::vector<Member> members);

  template <class Range>
  static Json array_of(const Range& items) {
    return array({items.begin(), items.end()});
  }

  /// On one line.
  std::string compact() const;
  /// With an item on each line wherever they do not all fit on one.
  std::string pretty(const std::string& indent = "") const;

 private:
  Json() = default;
  std::string joined(const std::string& indent, bool is_pretty) const;

  /// Of an array or an object, its two brackets.
  std::string text_;
  std::vector<Json> items_;
  bool is_nested_ = false;
  /// Of a member: its quoted name and a colon.
  std::string label_;
};

std::string base64(std::string_view bytes);

}  // namespace variate::runtime
