#include "tools/bench/algorithms/plain_loops.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace variate::bench {
namespace {

float clamped(float y) {
  return std::min(std::max(y, 0.0F), 6.0F);
}

float gelu(float y) {
  return 0.5F * y * (1 + std::erf(y / std::numbers::sqrt2_v<float>));
}

template <float (*activation)(float)>
void add_bias(const LoopArrays& arrays) {
  const auto [out, x, bias, rows, columns, is_transposed] = arrays;
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < columns; ++j) {
      out[i * columns + j] =
          activation(x[is_transposed ? j * rows + i : i * columns + j] + bias[j]);
    }
  }
}

void axpy(const LoopArrays& arrays) {
  for (std::size_t i = 0; i < arrays.columns; ++i) {
    arrays.out[i] += 0.5F * arrays.x[i];
  }
}

/// `x` has a border of one element.
void stencil(const LoopArrays& arrays) {
  const std::size_t width = arrays.columns;
  for (std::size_t i = 0; i + 2 < arrays.rows; ++i) {
    for (std::size_t j = 0; j + 2 < width; ++j) {
      const float* middle = &arrays.x[(i + 1) * width + j + 1];
      arrays.out[i * (width - 2) + j] =
          0.2F * (*(middle - width) + middle[-1] + middle[0] + middle[1] + middle[width]);
    }
  }
}

void sum(const LoopArrays& arrays) {
  float total = 0;
  for (std::size_t i = 0; i < arrays.columns; ++i) {
    total += arrays.x[i];
  }
  *arrays.out = total;
}

void prefix_sum(const LoopArrays& arrays) {
  float total = 0;
  for (std::size_t i = 0; i < arrays.columns; ++i) {
    total += arrays.x[i];
    arrays.out[i] = total;
  }
}

}  // namespace

PlainLoop plain_loop(std::string_view name) {
  for (const auto& [known, loop] :
       {std::pair<std::string_view, PlainLoop>{"bias_clamp", add_bias<clamped>},
        {"bias_gelu", add_bias<gelu>},
        {"axpy", axpy},
        {"stencil", stencil},
        {"sum", sum},
        {"cumsum", prefix_sum}}) {
    if (name == known) {
      return loop;
    }
  }
  return nullptr;
}

}  // namespace variate::bench
