#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace variate::runtime {

/// Only the sources that build JSON include <nlohmann/json.hpp>, which is slow to compile.
using Json = nlohmann::ordered_json;

/// The text is all ASCII and holds no `<`, so it cannot end a page's script element. With an
/// `indent` of -1 it is one line.
std::string to_text(const Json& json, int indent);

std::string base64(std::string_view bytes);

}  // namespace variate::runtime
