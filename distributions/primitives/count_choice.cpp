#include "variate/distributions/primitives/count_choice.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/distributions/primitives/count_search.hpp"
#include "variate/ir/support/float_mode.hpp"

namespace variate {
namespace {

constexpr double least_weight = 0x1p-64;
/// That makes 1.2 million entries.
constexpr double greatest_table_variance = 0x1p32;

}  // namespace

void refuse_table() {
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

CountTable tabulate(double mode, const std::function<double(double k)>& ratio) {
  const ir::DefaultFloatMode rounding;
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

template <class Real>
Attempt by_mean(Value<Real> mean, const std::function<Attempt()>& if_small,
                const std::function<Attempt()>& if_large) {
  Var<WordOf<Real>> count(0, "count");
  Var<bool> accepted(false, "accepted");
  const auto keep = [&](const Attempt& attempt) {
    count = Value<WordOf<Real>>(attempt.value);
    accepted = attempt.accepted;
  };
  if_(mean < least_rejection_mean, [&] { keep(if_small()); }, [&] { keep(if_large()); });
  return {count, accepted};
}

template Attempt by_mean(Value<float>, const std::function<Attempt()>&,
                         const std::function<Attempt()>&);
template Attempt by_mean(Value<double>, const std::function<Attempt()>&,
                         const std::function<Attempt()>&);

}  // namespace variate
