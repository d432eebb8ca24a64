#pragma once

#include "variate/runtime/interop/dlpack.hpp"
