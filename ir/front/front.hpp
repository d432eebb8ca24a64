#pragma once

// The front end: everything that a kernel's body is written with, except the math library.

#include "variate/ir/front/aes.hpp"
#include "variate/ir/front/buffer_parameter.hpp"
#include "variate/ir/front/control.hpp"
#include "variate/ir/front/function.hpp"
#include "variate/ir/front/grid.hpp"
#include "variate/ir/front/line.hpp"
#include "variate/ir/front/print.hpp"
#include "variate/ir/front/subgroup.hpp"
#include "variate/ir/front/table.hpp"
#include "variate/ir/front/tensor.hpp"
#include "variate/ir/front/value.hpp"
#include "variate/ir/front/var.hpp"
#include "variate/ir/front/workgroup.hpp"
