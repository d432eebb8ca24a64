#pragma once

#include <functional>
#include <vector>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/count_method.hpp"

namespace variate {

inline constexpr std::array<std::string_view, 2> count_methods = {"direct", "table"};

inline bool asks_for_table(const Param& method) {
  return method.number() == static_cast<int>(CountMethod::table);
}

/// Throws the InputError for a table that is asked for where the parameters are not plain numbers.
[[noreturn]] void refuse_table();

/// Throws an InputError if the table would be too long.
void require_table_room(Number variance);

struct CountTable {
  std::vector<double> weights;
  /// The count that the first weight stands for.
  double first;
};

/// The weights of all counts that are at least 2^-64 as likely as the mode. `ratio(k)` is
/// P(k + 1) / P(k), and must use basic arithmetic alone, so that every host gets the same table.
CountTable tabulate(double mode, const std::function<double(double k)>& ratio);

/// `if_small()` where the mean is below `least_rejection_mean`, and elsewhere `if_large()`.
template <class Real>
Attempt by_mean(Value<Real> mean, const std::function<Attempt()>& if_small,
                const std::function<Attempt()>& if_large);

}  // namespace variate
