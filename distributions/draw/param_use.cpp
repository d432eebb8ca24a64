#include "variate/distributions/draw/param_use.hpp"

namespace variate::sampling {

Params params_reading(const Distribution& distribution, const UseReader& read) {
  Params params;
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    const Param& given = distribution.params()[k];
    const auto reader = [read, k](Conversion conversion, const std::optional<Value<u32>>& entry) {
      return read({k, conversion}, entry);
    };
    params[k] = given.is_comptime() ? given : Param::read_by(reader);
  }
  return params;
}

std::string name_of_use(const Description& description, const ParamUse& use) {
  const std::string& name = description.params[use.param].name;
  switch (use.conversion.kind) {
    case Conversion::Kind::rest: return name + "_rest";
    case Conversion::Kind::lifted_rest: return name + "_lifted_rest";
    case Conversion::Kind::fraction: return name + "_times_2_to_63";
    case Conversion::Kind::magnitude: return name + "_magnitude";
    case Conversion::Kind::factor:
    case Conversion::Kind::factor_tiles: return name + "_factor";
    case Conversion::Kind::quantiles: return "quantiles";
    case Conversion::Kind::nearest:
    case Conversion::Kind::ceiling:
    case Conversion::Kind::table:
    case Conversion::Kind::logit: break;
  }
  return name;
}

}  // namespace variate::sampling
