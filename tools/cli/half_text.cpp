#include "tools/cli/half_text.hpp"

#include <charconv>
#include <cmath>
#include <vector>

#include <fmt/core.h>

#include "variate/ir/core/half.hpp"

namespace variate::cli {
namespace {

constexpr u16 sign_bit = 0x8000;

/// The numbers that round to one value above zero.
struct Basin {
  double low;
  double high;
  /// Ties go to the even value.
  bool has_ends;

  bool contains(double x) const { return has_ends ? low <= x && x <= high : low < x && x < high; }
};

template <class Half>
Basin basin_of(Half half) {
  const double value = to_float(half);
  const double gap_below = value - to_float(Half{static_cast<u16>(half.bits - 1)});
  const double above = to_float(Half{static_cast<u16>(half.bits + 1)});
  const double gap_above = std::isinf(above) ? gap_below : above - value;
  return {value - gap_below / 2, value + gap_above / 2, half.bits % 2 == 0};
}

double decimal(double digits, int exponent) {
  const std::string text = fmt::format("{:.0f}e{}", digits, exponent);
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

double shortest_in(const Basin& basin, double value) {
  for (int exponent = static_cast<int>(std::floor(std::log10(value)));; --exponent) {
    const double nearest = std::nearbyint(value / std::pow(10.0, exponent));
    // At a power of two the basin is wider above, where it may hold what is not the nearest.
    for (const double digits : {nearest, nearest + 1}) {
      const double candidate = decimal(digits, exponent);
      if (basin.contains(candidate) && basin.contains(static_cast<float>(candidate))) {
        return candidate;
      }
    }
  }
}

template <class Half>
std::string work_out_text(Half half) {
  double value = to_float(half);
  if (std::isfinite(value) && value != 0) {
    const Half magnitude{static_cast<u16>(half.bits & ~sign_bit)};
    value = std::copysign(shortest_in(basin_of(magnitude), std::abs(value)), value);
  }
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

template <class Half>
std::string_view kept_text(Half half) {
  static std::vector<std::string> texts(std::size_t{1} << 16);
  std::string& text = texts[half.bits];
  if (text.empty()) {
    text = work_out_text(half);
  }
  return text;
}

}  // namespace

std::string_view shortest_text(f16 value) {
  return kept_text(value);
}

std::string_view shortest_text(bf16 value) {
  return kept_text(value);
}

}  // namespace variate::cli
