#include "variate/distributions/params/weights.hpp"

#include "variate/distributions/params/array_forms.hpp"
#include "variate/distributions/params/weight_tables.hpp"

namespace variate {

Weights::Weights(std::vector<double> weights) : Array(std::move(weights)) {
  check_weights(*this);
}

Buffer<u64> Weights::table(DiscreteMethod method, const Device& device) const {
  const sampling::ParamForm form{sampling::ParamForm::Kind::table, DType::u32, method};
  return Buffer<u64>(sampling::array_in_form(*this, form, device));
}

}  // namespace variate
