#pragma once

// Everything that is needed to write a distribution.

#include "variate/distributions/draw/random_stream.hpp"
#include "variate/distributions/model/distribution.hpp"
#include "variate/distributions/model/row.hpp"
#include "variate/distributions/params/float_limits.hpp"
#include "variate/distributions/primitives/common_constraints.hpp"
#include "variate/distributions/primitives/quantile_slopes.hpp"
#include "variate/distributions/primitives/standard_exponential.hpp"
#include "variate/distributions/primitives/standard_laws.hpp"
#include "variate/distributions/primitives/standard_normal.hpp"
#include "variate/distributions/primitives/unit_interval.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/math.hpp"
