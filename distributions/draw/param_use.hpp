#pragma once

#include "variate/distributions/model/distribution.hpp"

namespace variate::sampling {

/// One way in which the sampler reads a parameter.
struct ParamUse {
  std::size_t param;
  Conversion conversion;

  auto operator<=>(const ParamUse&) const = default;
};

using UseReader =
    std::function<ParamInput(const ParamUse&, const std::optional<Value<u32>>& entry)>;

/// What a sampler is given while it is traced: the comptime parameters, and `read` for all others.
Params params_reading(const Distribution& distribution, const UseReader& read);

/// The name of the use's variable in generated source.
std::string name_of_use(const Description& description, const ParamUse& use);

}  // namespace variate::sampling
