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
};

/// `root`, after the definitions that it names, directly or through others. A definition may name
/// only those before it.
std::string with_used_definitions(std::span<const Definition> definitions, std::string_view root);

}  // namespace variate::codegen
