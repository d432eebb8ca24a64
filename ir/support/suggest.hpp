#pragma once

#include <span>
#include <string>
#include <string_view>

namespace variate {

/// The index of `name` among `known`. Otherwise throws an InputError that suggests the nearest
/// name, or lists them all where none is near. `kind` says what is being named, as in "dtype".
std::size_t find_name(std::string_view kind, std::string_view name,
                      std::span<const std::string_view> known);

/// `text` in single quotes, with control characters escaped so that a message stays on one line.
std::string in_quotes(std::string_view text);

}  // namespace variate
