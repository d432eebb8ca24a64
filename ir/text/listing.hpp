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

  /// The file's name and the line, such as "normal.hpp:36".
  std::string brief() const;
  auto operator<=>(const Origin&) const = default;
};

/// One line of generated text, without its newline.
struct ListedLine {
  std::string text;
  /// The C++ statements that it came from. The first is that of its outermost operation.
  std::vector<Origin> origins = {};
};

/// Generated source, with the origins of each line.
using Listing = std::vector<ListedLine>;

namespace ir {

/// Internal, like the rest of this namespace. Printers join text in many ways, so each line carries
/// its origins as tags at its end. A tag starts with a control character, which printers escape in
/// all that an author wrote.
enum class Tags : bool { off, on };

inline constexpr char tag_mark = '\x01';

/// Empty if tags are off, or the place is unknown.
std::string origin_tag(SourceLine where, Tags tags);

/// Cuts text into lines, and takes off their tags.
Listing read_tags(std::string_view tagged);

}  // namespace ir
}  // namespace variate
