#pragma once

#include <span>
#include <string>

#include "variate/distributions/model/distribution.hpp"

namespace variate::sampling {

/// Describes those distributions, and every engine. `variate list --json` prints this text, and the
/// Python package, its stubs and the manual's catalogue are made from it. Users read it too, so
/// members may be added but never removed.
std::string catalogue_json(std::span<const Family* const> families);

/// A parameter's value: a number with all its digits, the name of a choice, or else null.
std::string param_json(const ParamInfo& info, const Param& param);

/// Whether the host turns the parameter into a table or a factor, and so must be able to read it.
bool needs_host(const ParamInfo& info);

}  // namespace variate::sampling
