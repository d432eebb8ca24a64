#pragma once

#include "variate/distributions/primitives/standard_normal.hpp"
