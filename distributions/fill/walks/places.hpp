#pragma once

#include "variate/distributions/fill/plan/arguments.hpp"
#include "variate/distributions/fill/plan/signature.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/algorithms/walks/places.hpp"

namespace variate::sampling {

using runtime::Divisor;
using runtime::Place;
using runtime::Places;

/// The names of the cursors that a fill's kernel needs.
runtime::CursorNames cursor_names(const Signature& signature, const Description& description);

/// Declares the parameters by which a kernel finds its elements.
Places declare_places(ArgumentList& arguments, const Signature& signature,
                      const Description& description);

}  // namespace variate::sampling
