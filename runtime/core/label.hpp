#pragma once

#include <string>

#include "variate/runtime/core/kernel.hpp"

namespace variate::runtime {

// A later release traces other code for a built-in kernel, and must still find it in an old bundle.
// So each has a label, which says what it computes and how it is launched.
//
// A label is a stored format: its words never change, and neither do the arguments, the tables or
// the launch rule of a kernel that has it. A kernel that needs others gets a new label, and the old
// way stays for the bundles that hold the old one. A kernel whose wrong values are corrected gets a
// new label too, and has no old way. tests/stored/labels.txt holds the fills to this.
Kernel labelled(std::string label, const Kernel& kernel);

}  // namespace variate::runtime
