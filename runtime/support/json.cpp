#include "variate/runtime/support/json.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

namespace variate::runtime {
namespace {

constexpr std::size_t page_width = 100;
constexpr u32 replacement_character = 0xfffd;

/// Takes one character of UTF-8 off the front, or one byte that starts none.
u32 take_character(std::string_view& text) {
  const auto first = static_cast<u8>(text.front());
  const std::size_t length = std::countl_one(first);
  text.remove_prefix(1);
  if (length == 0) {
    return first;
  }
  const auto continues = [](char c) { return std::countl_one(static_cast<u8>(c)) == 1; };
  const std::string_view rest = text.substr(0, length - 1);
  if (length == 1 || length > 4 || rest.size() != length - 1 ||
      !std::ranges::all_of(rest, continues)) {
    return replacement_character;
  }
  u32 code = first & (0x7f >> length);
  for (const char c : rest) {
    code = code << 6 | (c & 0x3f);
  }
  text.remove_prefix(rest.size());
  return code <= 0x10ffff && (code & ~0x7ffU) != 0xd800 ? code : replacement_character;
}

std::string escaped(u32 code) {
  if (code == '"' || code == '\\') {
    return {'\\', static_cast<char>(code)};
  }
  if (code == '\n') {
    return "\\n";
  }
  if (code >= ' ' && code <= '~' && code != '<') {
    return {static_cast<char>(code)};
  }
  if (code < 0x10000) {
    return fmt::format("\\u{:04x}", code);
  }
  return escaped(0xd800 + ((code - 0x10000) >> 10)) + escaped(0xdc00 + (code & 0x3ff));
}

}  // namespace

Json::Json(std::string_view text) : text_("\"") {
  while (!text.empty()) {
    text_ += escaped(take_character(text));
  }
  text_ += '"';
}

Json::Json(double number) : text_(std::isfinite(number) ? fmt::format("{}", number) : "null") {}

Json Json::array(std::vector<Json> items) {
  Json json;
  json.text_ = "[]";
  json.items_ = std::move(items);
  json.is_nested_ = true;
  return json;
}

Json Json::object(std::vector<Member> members) {
  Json json = array({});
  json.text_ = "{}";
  for (Member& member : members) {
    member.second.label_ = Json(member.first).text_ + ": ";
    json.items_.push_back(std::move(member.second));
  }
  return json;
}

std::string Json::compact() const {
  return is_nested_ ? joined("", false) : text_;
}

std::string Json::pretty(const std::string& indent) const {
  std::string line = compact();
  const bool fits = indent.size() + label_.size() + line.size() < page_width;
  return fits || !is_nested_ ? line : joined(indent, true);
}

std::string Json::joined(const std::string& indent, bool is_pretty) const {
  const std::string inner = indent + "  ";
  std::string text(1, text_.front());
  for (const Json& item : items_) {
    const bool is_first = &item == items_.data();
    text += is_first ? "" : ",";
    if (is_pretty) {
      text += "\n" + inner;
    } else if (!is_first && !item.label_.empty()) {
      text += ' ';
    }
    text += item.label_ + (is_pretty ? item.pretty(inner) : item.compact());
  }
  return text + (is_pretty ? "\n" + indent : "") + text_.back();
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    u32 bits = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      bits = bits << 8 | (k < group.size() ? static_cast<u8>(group[k]) : 0);
    }
    for (std::size_t k = 0; k < 4; ++k) {
      text += k <= group.size() ? digits[bits >> (18 - 6 * k) & 63] : '=';
    }
  }
  return text;
}

}  // namespace variate::runtime
