#pragma once

#include <optional>

#include "variate/distributions/engines/sobol.hpp"
#include "variate/distributions/fill/plan/tuning.hpp"
#include "variate/runtime/core/tensor.hpp"

namespace variate {

/// The optional settings of a fill.
struct FillOptions {
  /// The index of the array's first element.
  u64 first = 0;
  Shard shard = {};
  EngineRef engine = {};
  Math math = Math::exact;
  Tuning tuning = {};
  /// The dimensions of a quasi-random point: element i is dimension i % dimensions of point i /
  /// dimensions. 0 means that the array's first axis counts the points.
  u64 dimensions = 0;
  /// Direction vectors for a Sobol engine, in place of Joe and Kuo's.
  std::optional<SobolDirections> directions = std::nullopt;
  /// If given, a bad parameter in a tensor sets bits of this word, and raises no error. See
  /// `check_status`.
  std::optional<Buffer<u32>> status = std::nullopt;
  /// For `categorical`: a second output, for the logarithm of each pick's probability after the
  /// temperature, the mask and the filters. It is of f32, with the output's shape and strides.
  std::optional<AnyTensor> log_prob = std::nullopt;
};

}  // namespace variate
