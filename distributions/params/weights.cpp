#include "variate/distributions/params/weights.hpp"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "variate/distributions/params/converted_array.hpp"
#include "variate/runtime/support/interrupt.hpp"

namespace variate {
namespace {

constexpr u64 max_weights = u64{1} << 30;

/// Yields the weights as integers that sum exactly to `total`. Each is the difference of two
/// rounded running sums, so it is within 1 of its true share, and a weight of 0 gets nothing.
class Shares {
 public:
  Shares(const Array& weights, u64 total)
      : weights_(weights), total_(total), heaviest_(weights.greatest()) {
    for (u64 k = 0; k < weights.size(); ++k) {
      runtime::Interruptible::poll_at(k);
      sum_ += weights[k] / heaviest_;
    }
  }

  /// The entry that `next` gave last.
  std::size_t entry() const { return count_ - 1; }

  u64 next() {
    runtime::Interruptible::poll_at(count_);
    sum_so_far_ += weights_[count_++] / heaviest_;
    const u64 before = std::exchange(given_, static_cast<u64>(sum_so_far_ / sum_ * total_));
    return given_ - before;
  }

 private:
  const Array& weights_;
  long double total_;
  /// Weights are divided by this, so that their sum cannot overflow.
  long double heaviest_;
  long double sum_ = 0;
  long double sum_so_far_ = 0;
  std::size_t count_ = 0;
  u64 given_ = 0;
};

/// Builds Walker's alias table in one sweep of two cursors, with no work lists. The current heavy
/// entry tops up each light one, and once it turns light itself, the next heavy entry tops it up.
std::vector<u64> alias_table(const Array& weights) {
  constexpr u64 column = u64{1} << 32;
  const std::size_t size = weights.size();
  std::vector<u64> table(size);
  const auto set = [&](std::size_t k, u64 own, std::size_t alias) {
    table[k] = own | (u64{alias} << 32);
  };
  for (std::size_t k = 0; k < size; ++k) {
    set(k, 0, k);
  }
  Shares lights(weights, size * column);
  Shares heavies = lights;
  // The sum is exact, so there is a next heavy entry whenever one is needed.
  const auto next_heavy = [&] {
    u64 share = heavies.next();
    while (share < column) {
      share = heavies.next();
    }
    return share;
  };
  u64 left = next_heavy();
  for (std::size_t light = 0; light < size; ++light) {
    const u64 share = lights.next();
    if (share >= column) {
      continue;
    }
    set(light, share, heavies.entry());
    left -= column - share;
    while (left < column) {
      const std::size_t spent = heavies.entry();
      const u64 fresh = next_heavy();
      set(spent, left, heavies.entry());
      left = fresh - (column - left);
    }
  }
  return table;
}

/// The running sums, out of 2^63.
std::vector<u64> cdf_table(const Array& weights) {
  Shares shares(weights, u64{1} << 63);
  std::vector<u64> table;
  table.reserve(weights.size());
  u64 sum = 0;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    sum += shares.next();
    table.push_back(sum);
  }
  return table;
}

}  // namespace

void sampling::check_weights(const Array& weights) {
  const u64 size = weights.size();
  if (size == 0 || size > max_weights) {
    throw InputError(fmt::format("there are {} weights; give 1 to {}", size, max_weights));
  }
  const bool has_bad_entry = !(weights.least() >= 0 && std::isfinite(weights.greatest()));
  for (u64 k = 0; has_bad_entry && k < size; ++k) {
    if (!std::isfinite(weights[k]) || weights[k] < 0) {
      throw InputError(fmt::format("weights[{}] must be finite and 0 or more, not {}", k,
                                   static_cast<double>(weights[k])));
    }
  }
  if (weights.greatest() == 0) {
    throw InputError(
        fmt::format("weights[0] to weights[{}] are all 0; make one above 0", size - 1));
  }
}

std::vector<u64> sampling::weight_table(const Array& weights, DiscreteMethod method) {
  return method == DiscreteMethod::alias ? alias_table(weights) : cdf_table(weights);
}

Weights::Weights(std::vector<double> weights) : Array(std::move(weights)) {
  sampling::check_weights(*this);
}

Buffer<u64> Weights::table(DiscreteMethod method, const Device& device) const {
  const sampling::Conversion conversion{sampling::Conversion::Kind::table, DType::u32, method};
  return Buffer<u64>(sampling::converted_array(*this, conversion, device));
}

}  // namespace variate
