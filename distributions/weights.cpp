#include "variate/distributions/weights.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "variate/distributions/device_table.hpp"

namespace variate {
namespace {

constexpr u64 max_weights = u64{1} << 30;

/// Weights as whole numbers with an exact sum. Tables made from these have no rounding of their
/// own, so an entry that gets nothing here can never be picked.
class Shares {
 public:
  Shares(std::span<const double> weights, u64 total)
      : weights_(weights), heaviest_(std::ranges::max_element(weights) - weights.begin()) {
    // Relative to the heaviest, the sum cannot overflow. Kahan's method keeps it to the last digit.
    long double sum = 0;
    long double lost = 0;
    for (const double weight : weights) {
      const long double term = weight / static_cast<long double>(weights[heaviest_]) - lost;
      lost = (sum + term) - sum - term;
      sum += term;
    }
    scale_ = static_cast<long double>(total) / sum;
    heaviest_share_ = total;
    for (std::size_t k = 0; k < weights.size(); ++k) {
      heaviest_share_ -= k == heaviest_ ? 0 : (*this)[k];
    }
  }

  /// The heaviest takes up what rounding leaves over.
  u64 operator[](std::size_t k) const {
    const long double share = weights_[k] / static_cast<long double>(weights_[heaviest_]) * scale_;
    return k == heaviest_ ? heaviest_share_ : static_cast<u64>(share + 0.5L);
  }

 private:
  std::span<const double> weights_;
  std::size_t heaviest_;
  long double scale_ = 0;
  u64 heaviest_share_ = 0;
};

/// Walker's alias method, built in one sweep of two cursors, which needs no work lists: each light
/// entry is topped up by the present heavy one, which when it turns light is topped up by the next.
std::vector<u32> alias_table(std::span<const double> weights) {
  constexpr u64 column = u64{1} << 32;
  const std::size_t size = weights.size();
  const Shares shares(weights, size * column);
  std::vector<u32> table(2 * size);
  const auto set = [&](std::size_t k, u64 own, std::size_t alias) {
    table[2 * k] = static_cast<u32>(own);
    table[2 * k + 1] = static_cast<u32>(alias);
  };
  const auto next_heavy = [&](std::size_t k) {
    while (k < size && shares[k] < column) {
      ++k;
    }
    return k;
  };
  for (std::size_t k = 0; k < size; ++k) {
    set(k, 0, k);
  }
  std::size_t heavy = next_heavy(0);
  u64 left = shares[heavy];
  for (std::size_t light = 0; light < size; ++light) {
    const u64 share = shares[light];
    if (share >= column) {
      continue;
    }
    set(light, share, heavy);
    left -= column - share;
    while (left < column) {
      const std::size_t next = next_heavy(heavy + 1);
      set(heavy, left, next);
      left = shares[next] - (column - left);
      heavy = next;
    }
  }
  return table;
}

/// The running sums, out of 2^63, as low and high words.
std::vector<u32> cdf_table(std::span<const double> weights) {
  const Shares shares(weights, u64{1} << 63);
  std::vector<u32> table;
  table.reserve(2 * weights.size());
  u64 sum = 0;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    sum += shares[k];
    table.insert(table.end(), {static_cast<u32>(sum), static_cast<u32>(sum >> 32)});
  }
  return table;
}

void check(std::span<const double> weights) {
  if (weights.empty() || weights.size() > max_weights) {
    throw InputError(
        fmt::format("there are {} weights; give 1 to {}", weights.size(), max_weights));
  }
  for (std::size_t k = 0; k < weights.size(); ++k) {
    if (!std::isfinite(weights[k]) || weights[k] < 0) {
      throw InputError(
          fmt::format("weights[{}] must be finite and 0 or more, not {}", k, weights[k]));
    }
  }
  if (std::ranges::max(weights) == 0) {
    throw InputError(
        fmt::format("weights[0] to weights[{}] are all 0; make one above 0", weights.size() - 1));
  }
}

}  // namespace

struct Weights::Tables {
  explicit Tables(std::vector<double> given) : weights(std::move(given)) {}

  std::vector<double> weights;
  DeviceTable alias{[this] { return alias_table(weights); }};
  DeviceTable cdf{[this] { return cdf_table(weights); }};
};

Weights::Weights(std::vector<double> weights) : size_(weights.size()) {
  check(weights);
  tables_ = std::make_shared<const Tables>(std::move(weights));
}

Buffer<u32> Weights::table(DiscreteMethod method, const Device& device) const {
  return (method == DiscreteMethod::alias ? tables_->alias : tables_->cdf).on(device);
}

}  // namespace variate
