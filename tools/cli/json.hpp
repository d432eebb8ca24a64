#pragma once

#include "tools/cli/measurement.hpp"

namespace variate::cli {

// What each command prints under --json.

std::string bench_json(const Measurement& result);
std::string devices_json(std::span<const DeviceInfo> devices);
std::string list_json(std::span<const Family* const> families);

}  // namespace variate::cli
