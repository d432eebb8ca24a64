#pragma once

#include <optional>
#include <string>

#include "variate/distributions/fill/plan/signature.hpp"
#include "variate/distributions/fill/plan/tuning.hpp"

// A fill's label in bundles is its meaning and then its tuning. See runtime/core/label.hpp for
// what must stay as it is.
namespace variate::sampling {

/// Empty unless the distribution and the engine are both built in.
std::string meaning_of(const Distribution& distribution, DType dtype, const Engine& engine,
                       Math math, const Signature& signature);

std::string fill_label(const std::string& meaning, const Tuning& tuning);

/// A tuning with which the bundles in use hold that fill, and if possible the usual one. The
/// defaults may have changed since.
std::optional<Tuning> bundled_tuning(const std::string& meaning, const Tuning& usual,
                                     const Device& device);

}  // namespace variate::sampling
