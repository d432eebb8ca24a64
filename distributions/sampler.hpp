#pragma once

// All that a distribution is written with.

#include "variate/distributions/distribution.hpp"
#include "variate/distributions/float_limits.hpp"
#include "variate/distributions/random_stream.hpp"
#include "variate/distributions/row.hpp"
#include "variate/distributions/standard_exponential.hpp"
#include "variate/distributions/standard_normal.hpp"
#include "variate/distributions/unit_interval.hpp"
#include "variate/ir/front.hpp"
#include "variate/ir/math/math.hpp"
