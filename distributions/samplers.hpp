#pragma once

// Every built-in distribution.

#include "variate/distributions/samplers/bernoulli.hpp"
#include "variate/distributions/samplers/beta.hpp"
#include "variate/distributions/samplers/bits.hpp"
#include "variate/distributions/samplers/discrete.hpp"
#include "variate/distributions/samplers/gamma.hpp"
#include "variate/distributions/samplers/normal.hpp"
#include "variate/distributions/samplers/uniform.hpp"
