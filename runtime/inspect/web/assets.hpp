#pragma once

#include <optional>
#include <string_view>

namespace variate::runtime::web {

/// The text of one of the files beside this header, as in "launch.js".
std::string_view asset(std::string_view name);

/// The text of one of the library's files as it was built, by its path from the root.
std::optional<std::string_view> library_source(std::string_view path);

/// The root of the sources at build time, with a slash at its end.
std::string_view source_folder();

}  // namespace variate::runtime::web
