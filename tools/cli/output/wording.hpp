#pragma once

#include <string>
#include <vector>

#include "variate/ir/core/shape.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate::cli {

// Numbers and tables, worded for people.

/// As in "100,000,000".
std::string with_commas(u64 count);
/// As in "1,000 x 3", or "1" for no axes.
std::string size_text(const Shape& shape);
/// As in "400 MB" or "1.25 GB".
std::string bytes_text(double bytes);
/// As in "1.25 billion values/s".
std::string rate_text(double values_per_second);
/// As in "312 ms".
std::string seconds_text(double seconds);
/// The name, with the description in parentheses.
std::string device_text(const DeviceInfo& device);

using Table = std::vector<std::vector<std::string>>;

/// A line a row, with the columns aligned.
std::string table_text(const Table& table, std::string_view indent = "");

}  // namespace variate::cli
