#pragma once

#include <string>
#include <string_view>

namespace variate::runtime {

/// Compresses by LZ77, for web/unpack.js. A page's listings repeat each other from megabytes away,
/// which is beyond the window of the formats that browsers read.
///
/// The result is a series of: a count, that many characters, and the length and the distance of a
/// repeat. A number has five bits to a character, the lowest first, and 32 is added to all but its
/// last. Those characters count from '?', so none needs an escape in a page.
std::string pack(std::string_view text);

}  // namespace variate::runtime
