#include "tools/cli/output/histogram.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "tools/cli/output/terminal.hpp"

namespace variate::cli {
namespace {

constexpr int max_columns = 56;
constexpr int rows = 6;
constexpr int steps_in_row = 8;

struct Bins {
  Number low;
  Number high;
  std::vector<double> counts;
  /// Whether each bin is one integer, in which case the bars are drawn with gaps.
  bool are_integers;
};

Bins count_bins(std::vector<Number> values) {
  std::ranges::sort(values);
  const std::size_t cut = values.size() / 1000;
  const std::span<const Number> shown = std::span(values).subspan(cut, values.size() - 2 * cut);
  const Number low = shown.front();
  const Number span = shown.back() - low;
  const bool is_integer = std::ranges::all_of(shown, [](Number x) { return x == std::floor(x); });

  // Every bin must cover equally many integers, or the bars would form a comb.
  const Number most = std::clamp<Number>(std::ceil(std::sqrt(shown.size())), 2, max_columns);
  const Number width = is_integer ? std::ceil((span + 1) / max_columns) : span / most;
  const Number integer_bins = std::min<Number>(span / width + 1, max_columns);
  const auto count = static_cast<std::size_t>(is_integer ? integer_bins : most);
  Bins bins{low, shown.back(), std::vector<double>(count), is_integer && width == 1};
  for (const Number value : shown) {
    const auto bin = static_cast<std::size_t>(span == 0 ? 0 : (value - low) / width);
    ++bins.counts[std::min(bin, count - 1)];
  }
  return bins;
}

std::string_view cell(long steps) {
  static constexpr std::array<std::string_view, steps_in_row + 1> blocks = {" ", "▁", "▂", "▃", "▄",
                                                                            "▅", "▆", "▇", "█"};
  static constexpr std::string_view ascii = " __..::##";
  const long index = std::clamp<long>(steps, 0, steps_in_row);
  return has_unicode() ? blocks[index] : ascii.substr(index, 1);
}

std::string row_text(const Bins& bins, int row, std::size_t bar_width) {
  const double tallest = std::ranges::max(bins.counts);
  std::string text;
  for (const double count : bins.counts) {
    const long steps =
        std::max(std::lround(count / tallest * rows * steps_in_row), count > 0 ? 1L : 0L);
    for (std::size_t k = 0; k < bar_width; ++k) {
      const bool is_gap = bins.are_integers && k > 0 && k + 1 == bar_width;
      text += cell(is_gap ? 0 : steps - static_cast<long>(row) * steps_in_row);
    }
  }
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::string axis_text(const Bins& bins, std::size_t columns) {
  const std::string low = rounded_text(bins.low, bins.high - bins.low);
  const std::string high = rounded_text(bins.high, bins.high - bins.low);
  return fmt::format("{} {:>{}}", low, high, columns - std::min(columns, low.size() + 1));
}

}  // namespace

std::string histogram_text(std::vector<Number> values, std::string_view indent) {
  if (values.empty() || !std::ranges::all_of(values, [](Number x) { return std::isfinite(x); })) {
    return {};
  }
  const Bins bins = count_bins(std::move(values));
  if (bins.low == bins.high) {
    return {};
  }
  const std::size_t bar_width = std::min<std::size_t>(max_columns / bins.counts.size(), 8);
  std::string text;
  for (int row = rows - 1; row >= 0; --row) {
    text += fmt::format("{}{}\n", indent, accented(row_text(bins, row, bar_width)));
  }
  const std::size_t columns = bar_width * bins.counts.size() - (bins.are_integers ? 1 : 0);
  return fmt::format("{}{}{}\n", text, indent, axis_text(bins, columns));
}

std::string rounded_text(Number number, Number spread) {
  const Number ratio = std::abs(number) / spread;
  const int needed = std::isnormal(ratio) ? static_cast<int>(std::log10(ratio)) + 4 : 0;
  return fmt::format("{:.{}g}", number, std::clamp(needed, 5, 20));
}

}  // namespace variate::cli
