#include "variate/ir/support/suggest.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include <fmt/format.h>

#include "variate/ir/support/error.hpp"

namespace variate {
namespace {

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

/// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const std::size_t replace = cost[i - 1][j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1);
      cost[i][j] = std::min({replace, cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::size_t find_name(std::string_view kind, std::string_view name,
                      std::span<const std::string_view> known) {
  if (const auto found = std::ranges::find(known, name); found != known.end()) {
    return found - known.begin();
  }
  const std::string problem = fmt::format("unknown {} {}", kind, in_quotes(name));
  if (known.empty()) {
    throw InputError(problem + "; there are none");
  }
  const auto distance = [&](std::string_view candidate) {
    return name.size() >= 3 && candidate.starts_with(name) ? 1 : edit_distance(name, candidate);
  };
  const std::string_view nearest = std::ranges::min(known, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(1, name.size() / 3)) {
    throw InputError(fmt::format("{}; did you mean '{}'?", problem, nearest));
  }
  throw InputError(fmt::format("{}; choose from {}", problem, fmt::join(known, ", ")));
}

std::string in_quotes(std::string_view text) {
  std::string result = "'";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    result += byte < 0x20 || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return result + "'";
}

}  // namespace variate
