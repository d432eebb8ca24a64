#pragma once

// All of Variate, included as <variate/variate.hpp>.

#include "variate/distributions/broadcast.hpp"
#include "variate/distributions/catalogue.hpp"
#include "variate/distributions/draw.hpp"
#include "variate/distributions/engines/mtgp32.hpp"
#include "variate/distributions/engines/sobol.hpp"
#include "variate/distributions/explore_fill.hpp"
#include "variate/distributions/export_fill.hpp"
#include "variate/distributions/fill.hpp"
#include "variate/distributions/random_stream.hpp"
#include "variate/distributions/samplers.hpp"
#include "variate/distributions/stochastic_rounding.hpp"
#include "variate/distributions/tune.hpp"
#include "variate/distributions/weights.hpp"
#include "variate/ir/half.hpp"
#include "variate/runtime/bundle.hpp"
#include "variate/runtime/emit.hpp"
#include "variate/runtime/guest.hpp"
#include "variate/runtime/inspect.hpp"
#include "variate/runtime/tensor.hpp"
