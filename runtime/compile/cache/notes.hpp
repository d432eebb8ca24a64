#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace variate::runtime {

// Short texts that outlive the process, in the cache's folder. They are evicted and cleared like
// its other entries.

/// Nothing if there is no such note, or no usable folder.
std::optional<std::string> read_note(std::string_view subject);

/// Returns whether it could be written.
bool write_note(std::string_view subject, std::string_view text);

}  // namespace variate::runtime
