#pragma once

#include <optional>
#include <string>

#include "variate/distributions/fill/plan/signature.hpp"
#include "variate/distributions/fill/plan/tuning.hpp"

// A bundle finds a fill by its label: its meaning, which says what it computes, and then its
// tuning. See runtime/core/label.hpp for what must never change.
namespace variate::sampling {

/// Empty unless the distribution and the engine are both built in.
std::string meaning_of(const Distribution& distribution, DType dtype, const Engine& engine,
                       Math math, const Signature& signature);

std::string fill_label(const std::string& meaning, const Tuning& tuning);

/// A tuning for which a bundle in use has this fill, preferring the usual one. The defaults may
/// have changed since the bundle was made.
std::optional<Tuning> bundled_tuning(const std::string& meaning, const Tuning& usual,
                                     const Device& device);

}  // namespace variate::sampling
