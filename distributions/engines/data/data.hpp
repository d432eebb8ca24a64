#pragma once

#include <string_view>

/// Published parameter sets, compiled into the library. README.md beside this gives their formats,
/// their makers and their licences.
namespace variate::engine_data {

std::string_view joe_kuo();
std::string_view mtgp32();

}  // namespace variate::engine_data
