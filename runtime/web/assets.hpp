#pragma once

#include <string_view>

namespace variate::runtime::web {

/// The text of one of the files beside this header, as in "launch.js".
std::string_view asset(std::string_view name);

}  // namespace variate::runtime::web
