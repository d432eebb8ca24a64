#pragma once

#include <vector>

#include "tests/runtime/conformance/experiment.hpp"

namespace variate::test {

/// Kernels with names, literals and expressions that WGSL would refuse if they were printed
/// plainly.
std::vector<Experiment> awkward_kernels();

/// The first few of those.
std::vector<Experiment> awkward_names_and_literals();

bool gives_interpreters_results(const Experiment& experiment, const Device& device);

}  // namespace variate::test
