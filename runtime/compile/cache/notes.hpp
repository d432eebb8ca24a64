#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace variate::runtime {

// Notes are short texts that outlive the process, such as the autotuner's results. They are stored
// in the cache's folder, and are evicted and cleared like its other entries.

/// Nothing if there is no such note, or no usable folder.
std::optional<std::string> read_note(std::string_view subject);

/// Returns whether it could be written.
bool write_note(std::string_view subject, std::string_view text);

}  // namespace variate::runtime
