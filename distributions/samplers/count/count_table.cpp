// method=table, which hands a Poisson, a binomial or a hypergeometric to Discrete.

#include <algorithm>

#include <fmt/core.h>

#include "variate/distributions/samplers/count/binomial.hpp"
#include "variate/distributions/samplers/count/discrete.hpp"
#include "variate/distributions/samplers/count/hypergeometric.hpp"
#include "variate/distributions/samplers/count/poisson.hpp"
#include "variate/ir/support/float_mode.hpp"

namespace variate {
namespace {

constexpr double least_weight = 0x1p-64;
/// A table of this variance has 1.2 million entries.
constexpr double greatest_table_variance = 0x1p32;

[[noreturn]] void refuse_table() {
  throw InputError(
      "method=table is for fills whose parameters are single numbers; use method=direct");
}

void require_table_room(Number variance) {
  if (variance > greatest_table_variance) {
    throw InputError(
        fmt::format("method=table takes a variance of at most 2^32, not {}; use method=direct",
                    static_cast<double>(variance)));
  }
}

struct CountTable {
  std::vector<double> weights;
  /// The count that the first weight stands for.
  double first;
};

/// The weights of all counts that are at least 2^-64 as likely as the mode. `ratio(k)` is
/// P(k + 1) / P(k), and must use basic arithmetic alone, so that every host gets the same table.
CountTable tabulate(double mode, const std::function<double(double k)>& ratio) {
  CountTable table{{1}, mode};
  std::vector<double>& weights = table.weights;
  while (table.first > 0 && weights.back() >= least_weight * ratio(table.first - 1)) {
    table.first -= 1;
    weights.push_back(weights.back() / ratio(table.first));
  }
  std::ranges::reverse(weights);
  for (double k = mode; weights.back() * ratio(k) >= least_weight;) {
    weights.push_back(weights.back() * ratio(k));
    k += 1;
  }
  return table;
}

}  // namespace

std::optional<Distribution> Poisson::resolve() const {
  if (!sampling::asks_for_table(method)) {
    return std::nullopt;
  }
  if (!lam.is_number()) {
    refuse_table();
  }
  require_table_room(lam.number());
  const ir::DefaultFloatMode rounding;
  const auto mean = static_cast<double>(lam.number());
  CountTable table = tabulate(std::floor(mean), [&](double k) { return mean / (k + 1); });
  return Discrete{Array(std::move(table.weights)), table.first};
}

std::optional<Distribution> Binomial::resolve() const {
  if (!sampling::asks_for_table(method)) {
    return std::nullopt;
  }
  if (!n.is_number() || !p.is_number()) {
    refuse_table();
  }
  require_table_room(n.number() * p.number() * (1 - p.number()));
  const ir::DefaultFloatMode rounding;
  const bool counts_failures = p.number() > 0.5;
  const auto trials = static_cast<double>(n.number());
  const auto rare = static_cast<double>(counts_failures ? 1 - p.number() : p.number());
  const double odds = rare / (1 - rare);
  const auto ratio = [&](double k) { return (trials - k) * odds / (k + 1); };
  CountTable table = tabulate(std::floor((trials + 1) * rare), ratio);
  Number offset = table.first;
  if (counts_failures) {
    std::ranges::reverse(table.weights);
    offset = n.number() - offset - (table.weights.size() - 1);
  }
  return Discrete{Array(std::move(table.weights)), offset};
}

std::optional<Distribution> Hypergeometric::resolve() const {
  if (!sampling::asks_for_table(method)) {
    return std::nullopt;
  }
  if (!ngood.is_number() || !nbad.is_number() || !nsample.is_number()) {
    refuse_table();
  }
  // The rarer kind is counted, in the smaller of the sample and what it leaves.
  const auto good = static_cast<u64>(ngood.number());
  const auto bad = static_cast<u64>(nbad.number());
  const auto sample = static_cast<u64>(nsample.number());
  const u64 taken = std::min(sample, good + bad - sample);
  const ir::DefaultFloatMode rounding;
  const auto n = static_cast<double>(taken);
  const auto m = static_cast<double>(std::min(good, bad));
  const auto others = static_cast<double>(std::max(good, bad) - taken);
  const double all = std::max(n + m + others, 2.0);
  require_table_room(n * m / all * (1 - n / all) * (1 - m / all));
  const auto ratio = [&](double k) { return (n - k) * (m - k) / ((k + 1) * (others + k + 1)); };
  CountTable table = tabulate(std::floor((n + 1) * (m + 1) / (all + 2)), ratio);
  auto offset = static_cast<u64>(table.first);
  const auto count_the_rest_of = [&](u64 whole) {
    std::ranges::reverse(table.weights);
    offset = whole - offset - (table.weights.size() - 1);
  };
  if (good > bad) {
    count_the_rest_of(taken);
  }
  if (taken != sample) {
    count_the_rest_of(good);
  }
  return Discrete{Array(std::move(table.weights)), offset};
}

}  // namespace variate
