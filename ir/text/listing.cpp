#include "variate/ir/text/listing.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace variate {

std::string Origin::brief() const {
  return fmt::format("{}:{}", file.substr(file.rfind('/') + 1), line);
}

namespace ir {
namespace {

/// Takes all before `mark` off the front of `text`, and the mark too.
std::string_view take_until(std::string_view& text, char mark) {
  const std::string_view piece = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

ListedLine read_line(std::string_view tagged) {
  ListedLine line{std::string(take_until(tagged, tag_mark))};
  while (!tagged.empty()) {
    const int number = std::stoi(std::string(take_until(tagged, ':')));
    Origin origin{std::string(take_until(tagged, tag_mark)), number};
    if (std::ranges::count(line.origins, origin) == 0) {
      line.origins.push_back(std::move(origin));
    }
  }
  return line;
}

}  // namespace

std::string origin_tag(SourceLine where, Tags tags) {
  if (tags == Tags::off || where.line <= 0) {
    return "";
  }
  // What is left may stand in a string or a comment of any target.
  std::string file = where.file;
  const auto is_awkward = [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; };
  std::ranges::replace_if(file, is_awkward, '?');
  return fmt::format("{}{}:{}", tag_mark, where.line, file);
}

Listing read_tags(std::string_view tagged) {
  Listing listing;
  while (!tagged.empty()) {
    listing.push_back(read_line(take_until(tagged, '\n')));
  }
  return listing;
}

}  // namespace ir
}  // namespace variate
