#pragma once

#include <span>
#include <string>
#include <string_view>

namespace variate::codegen {

/// Something at the top level of a source file: a type, a helper, a table or a function.
struct Definition {
  /// No local has this name.
  std::string name;
  /// Whole lines.
  std::string text;
  /// For long data, in a language that lets a definition follow its uses.
  bool comes_last = false;
};

/// `root`, after the definitions that it names, directly or through others. A definition may name
/// only those before it.
std::string with_used_definitions(std::span<const Definition> definitions, std::string_view root);

/// `source`, with `prefix` before each name of a definition.
std::string with_prefix(std::span<const Definition> definitions, std::string_view prefix,
                        std::string_view source);

}  // namespace variate::codegen
