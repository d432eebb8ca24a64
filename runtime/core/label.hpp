#pragma once

#include <string>

#include "variate/runtime/core/kernel.hpp"

namespace variate::runtime {

// Returns the kernel with a label, which says what it computes and how it is launched. A later
// release traces other code for a built-in kernel, and finds it in an old bundle by this label.
//
// Labels are a stored format. A kernel whose arguments, tables, launch rule or values change must
// get a new label, so that old bundles are refused. tests/stored/labels.txt checks the fills'
// labels.
Kernel labelled(std::string label, const Kernel& kernel);

}  // namespace variate::runtime
