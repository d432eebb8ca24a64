#include "variate/distributions/params/weights.hpp"

#include "variate/distributions/params/converted_array.hpp"
#include "variate/distributions/params/weight_tables.hpp"

namespace variate {

Weights::Weights(std::vector<double> weights) : Array(std::move(weights)) {
  check_weights(*this);
}

Buffer<u64> Weights::table(DiscreteMethod method, const Device& device) const {
  const sampling::Conversion conversion{sampling::Conversion::Kind::table, DType::u32, method};
  return Buffer<u64>(sampling::converted_array(*this, conversion, device));
}

}  // namespace variate
