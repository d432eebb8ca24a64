#pragma once

#include <cstddef>
#include <string_view>

namespace variate::bench {

/// The f32 arrays of a row of compare_algorithms.py. `x` has the output's shape unless the loop
/// says otherwise.
struct LoopArrays {
  float* out;
  const float* x;
  const float* bias;
  std::size_t rows;
  std::size_t columns;
  /// Whether `x` lies column by column.
  bool is_transposed;
};

using PlainLoop = void (*)(const LoopArrays&);

/// The loop that one would write in C++, compiled with `-O3 -march=native`. Null if there is none.
PlainLoop plain_loop(std::string_view name);

}  // namespace variate::bench
