#pragma once

// All of Variate, included as <variate/variate.hpp>.

#include "variate/distributions/draw/draw.hpp"
#include "variate/distributions/draw/random_stream.hpp"
#include "variate/distributions/engines/mtgp32.hpp"
#include "variate/distributions/engines/sobol.hpp"
#include "variate/distributions/export/explore_fill.hpp"
#include "variate/distributions/export/export_fill.hpp"
#include "variate/distributions/fill/fill.hpp"
#include "variate/distributions/fill/tune.hpp"
#include "variate/distributions/gradients/derivative.hpp"
#include "variate/distributions/model/broadcast.hpp"
#include "variate/distributions/params/weights.hpp"
#include "variate/distributions/samplers/catalogue.hpp"
#include "variate/ir/core/half.hpp"
#include "variate/runtime/algorithms/algorithms.hpp"
#include "variate/runtime/compile/emit.hpp"
#include "variate/runtime/core/guest.hpp"
#include "variate/runtime/core/tensor.hpp"
#include "variate/runtime/inspect/bundle.hpp"
#include "variate/runtime/inspect/inspect.hpp"
#include "variate/samplers.hpp"
