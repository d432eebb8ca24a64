#pragma once

#include "variate/distributions/primitives/standard_exponential.hpp"
