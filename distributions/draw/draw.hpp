#pragma once

#include "variate/distributions/engines/engine.hpp"
#include "variate/distributions/model/distribution.hpp"
#include "variate/ir/front/buffer_parameter.hpp"

namespace variate {

/// As `draw_line<T>`, for a dtype that is chosen at run time.
AnyValue draw_line(DType dtype, const Distribution& distribution, const KeyArg& key,
                   const Index& line, int line_size, EngineRef engine = {});

/// Draws the elements from `line * line_size` on. They share the engine's blocks, so a line costs
/// far less than its elements drawn one by one.
template <Scalar T>
Line<T> draw_line(const Distribution& distribution, const KeyArg& key, const Index& line,
                  int line_size, EngineRef engine = {}) {
  return Line<T>(draw_line(dtype_of<T>(), distribution, key, line, line_size, engine));
}

/// Draws, in a kernel of your own, exactly the value that `fill` writes at that index. Parameters
/// may be Values. If one is out of range, the result is a marker: NaN, the least signed integer,
/// the greatest unsigned one, or false. See `KernelHeader::allows_markers`. To draw from several
/// distributions, use a RandomStream.
template <Scalar T>
Value<T> draw(const Distribution& distribution, const KeyArg& key, const Index& index,
              EngineRef engine = {}) {
  return Value<T>(draw_line(dtype_of<T>(), distribution, key, index, 1, engine));
}

}  // namespace variate
