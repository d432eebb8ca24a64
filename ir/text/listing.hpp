#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

#include "variate/ir/support/error.hpp"

namespace variate {

/// The C++ statement that some generated code came from.
struct Origin {
  std::string file;
  int line = 0;

  /// As in "normal.hpp:36".
  std::string brief() const;
  auto operator<=>(const Origin&) const = default;
};

/// One line of generated text, without its newline.
struct ListedLine {
  std::string text;
  /// The first is that of the line's outermost operation.
  std::vector<Origin> origins = {};
};

using Listing = std::vector<ListedLine>;

namespace ir {

/// Printers paste text together in many ways, so a line carries its origins along as tags at its
/// end. A tag starts with a control character, which printers escape in all that an author wrote.
enum class Tags : bool { off, on };

inline constexpr char tag_mark = '\x01';

/// Empty if tags are off, or the place is unknown.
std::string origin_tag(SourceLine where, Tags tags);

/// Cuts text into lines, and takes off their tags.
Listing read_tags(std::string_view tagged);

}  // namespace ir
}  // namespace variate
