#include "variate/distributions/draw/param_use.hpp"

namespace variate::sampling {

Params params_reading(const Distribution& distribution, const UseReader& read) {
  Params params;
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    const Param& given = distribution.params()[k];
    const auto reader = [read, k](ParamForm form, const std::optional<Value<u32>>& entry) {
      return read({k, form}, entry);
    };
    params[k] = given.is_comptime() ? given : Param::read_by(reader);
  }
  return params;
}

std::string name_of_use(const Description& description, const ParamUse& use) {
  const std::string& name = description.params[use.param].name;
  switch (use.form.kind) {
    case ParamForm::Kind::rest: return name + "_rest";
    case ParamForm::Kind::lifted_rest: return name + "_lifted_rest";
    case ParamForm::Kind::fraction: return name + "_times_2_to_63";
    case ParamForm::Kind::magnitude: return name + "_magnitude";
    case ParamForm::Kind::factor: return name + "_factor";
    default: return name;
  }
}

}  // namespace variate::sampling
