#pragma once

#include "variate/distributions/fill/plan/fill_call.hpp"
#include "variate/distributions/fill/plan/plan.hpp"

namespace variate::sampling {

/// Launches the plan's kernel over the layout, in as many parts as it takes. It may reorder the
/// layout's axes.
void launch(const Plan& plan, Layout& layout, const FillCall& call);

}  // namespace variate::sampling
