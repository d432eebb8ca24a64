#pragma once

#include <vector>

#include "tests/runtime/conformance/experiment.hpp"

namespace variate::test {

/// Kernels with names, literals and expressions that WGSL would refuse if they were printed
/// plainly.
std::vector<Experiment> awkward_kernels();

}  // namespace variate::test
