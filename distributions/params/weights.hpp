#pragma once

#include "variate/distributions/params/array.hpp"
#include "variate/distributions/params/discrete_pick.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate {

/// The weights of a discrete distribution. Each method's table is built once, in linear time, when
/// a device first needs it, and stays there. Copies share all of that.
class Weights : public Array {
 public:
  /// Throws an InputError that names the entry, unless all are finite and 0 or more, and one is
  /// above 0. They need not sum to 1.
  explicit Weights(std::vector<double> weights);

  /// The buffer from which a kernel makes a DiscreteTable.
  Buffer<u64> table(DiscreteMethod method, const Device& device) const;
};

namespace sampling {

/// The check that the constructor of Weights makes.
void check_weights(const Array& weights);
/// Builds the table that a DiscreteTable reads.
std::vector<u64> weight_table(const Array& weights, DiscreteMethod method);

}  // namespace sampling
}  // namespace variate
