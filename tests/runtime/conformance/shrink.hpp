#pragma once

#include <functional>

#include "tests/runtime/conformance/experiment.hpp"

namespace variate::test {

/// A random program without each statement that it can lose and still `fail`.
Experiment shrunk(Experiment experiment, const std::function<bool(const Experiment&)>& fails);

}  // namespace variate::test
