#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "variate/runtime/core/tensor.hpp"

namespace variate::bench {

/// Variate's side of a row of compare_algorithms.py. The tensors are its outputs, and then its
/// inputs.
std::function<void()> own_work(std::string_view name, const std::vector<AnyTensor>& tensors);

}  // namespace variate::bench
