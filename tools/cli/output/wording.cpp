#include "tools/cli/output/wording.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace variate::cli {
namespace {

/// Three digits, and the largest unit that fits. Each unit is a thousand of the one before.
std::string in_units(double amount, std::initializer_list<std::string_view> units) {
  const std::string_view* unit = units.begin();
  for (; amount >= 999.5 && unit + 1 != units.end(); ++unit) {
    amount /= 1000;
  }
  return amount >= 999.5 ? fmt::format("{:.0f} {}", amount, *unit)
                         : fmt::format("{:.3g} {}", amount, *unit);
}

}  // namespace

std::string with_commas(u64 count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) {
    text.insert(end - 3, 1, ',');
  }
  return text;
}

std::string size_text(const Shape& shape) {
  std::vector<std::string> axes(shape.size());
  std::ranges::transform(shape, axes.begin(), with_commas);
  return shape.empty() ? "1" : fmt::to_string(fmt::join(axes, " x "));
}

std::string bytes_text(double bytes) {
  return in_units(bytes, {"B", "kB", "MB", "GB", "TB", "PB", "EB"});
}

std::string rate_text(double values_per_second) {
  return in_units(values_per_second,
                  {"values/s", "thousand values/s", "million values/s", "billion values/s"});
}

std::string seconds_text(double seconds) {
  return in_units(seconds * 1e9, {"ns", "us", "ms", "s"});
}

std::string device_text(const DeviceInfo& device) {
  return fmt::format("{} ({})", device.name, device.description);
}

std::string table_text(const Table& table, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t k = 0; k < row.size(); ++k) {
      widths[k] = std::max(widths[k], row[k].size());
    }
  }
  std::string text;
  for (const auto& row : table) {
    std::string line(indent);
    for (std::size_t k = 0; k < row.size(); ++k) {
      line += fmt::format("{:{}}  ", row[k], widths[k]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace variate::cli
