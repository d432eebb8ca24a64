#pragma once

#include <optional>

#include "variate/distributions/engines/sobol.hpp"
#include "variate/distributions/fill/plan/tuning.hpp"
#include "variate/ir/core/shape.hpp"

namespace variate {

/// Where an output lies in a larger array, of which it gets exactly its slice.
struct Shard {
  /// Of the whole array. With no axis, the output is all of it.
  Shape shape = {};
  /// The coordinates there of the output's first element.
  Shape origin = {};
};

struct FillOptions {
  /// The index of the array's first element.
  u64 first = 0;
  Shard shard = {};
  EngineRef engine = {};
  Math math = Math::exact;
  Tuning tuning = {};
  /// For a quasi-random engine, whose element i is dimension i % dimensions of point i /
  /// dimensions. 0 means that the array's first axis counts the points.
  u64 dimensions = 0;
  /// For a quasi-random engine: others than Joe and Kuo's.
  std::optional<SobolDirections> directions = std::nullopt;
  /// One word, in which a fill sets bits if a tensor holds a bad parameter, in place of any error.
  /// See `check_status`.
  std::optional<Buffer<u32>> status = std::nullopt;
};

}  // namespace variate
