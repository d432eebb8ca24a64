#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace variate::cli {

using Json = nlohmann::ordered_json;

/// What `--json` prints. Paths and device names need not be valid UTF-8, so bad bytes are replaced.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace variate::cli
