#pragma once

#include "variate/distributions/engines/engine.hpp"
#include "variate/distributions/model/distribution.hpp"
#include "variate/ir/front/buffer_parameter.hpp"

namespace variate {

// Samplers inside a kernel of your own. They give exactly what `fill` writes at the same index.
// Parameters may be Values; where one is out of its range the result is a marker: NaN, the least
// signed integer, the greatest unsigned one, or false. See KernelHeader::allows_markers. To draw
// from several distributions, use a RandomStream.

AnyValue draw_line(DType dtype, const Distribution& distribution, const KeyArg& key,
                   const Index& line, int line_size, EngineRef engine = {});

/// The elements from `line * line_size` on. A line shares the engine's blocks, so it costs far less
/// than its elements one by one.
template <Scalar T>
Line<T> draw_line(const Distribution& distribution, const KeyArg& key, const Index& line,
                  int line_size, EngineRef engine = {}) {
  return Line<T>(draw_line(dtype_of<T>(), distribution, key, line, line_size, engine));
}

template <Scalar T>
Value<T> draw(const Distribution& distribution, const KeyArg& key, const Index& index,
              EngineRef engine = {}) {
  return Value<T>(draw_line(dtype_of<T>(), distribution, key, index, 1, engine));
}

}  // namespace variate
