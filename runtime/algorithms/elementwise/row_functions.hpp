#pragma once

#include "variate/runtime/algorithms/elementwise/reduction.hpp"

namespace variate {

namespace runtime {
/// Internal: `row_reduce` without its types.
ir::Values reduce_row(const ir::Values& values, const Reduction& reduction, SourceLine where);
}  // namespace runtime

// These let the body of an Elementwise see its element's row, which is the last axis. The body is
// traced again for each of them. They cannot be in a branch or a loop.

/// Combines a value over all the elements of the row, as `reduce` would.
template <class T>
ir::ValuesOf<T> row_reduce(const T& value, const Reduction& reduction,
                           SourceLine where = SourceLine::here()) {
  return ir::unflatten<ir::ValuesOf<T>>(
      runtime::reduce_row(ir::flatten(value, where), reduction, where));
}

/// The number of elements in the row.
Value<u64> row_size(SourceLine where = SourceLine::here());

/// The sum, the least and the greatest of a value over the row.
template <class T>
ir::ValuesOf<T> row_sum(const T& value, SourceLine where = SourceLine::here()) {
  return row_reduce(value, Reduction::sum(), where);
}
template <class T>
ir::ValuesOf<T> row_min(const T& value, SourceLine where = SourceLine::here()) {
  return row_reduce(value, Reduction::minimum(), where);
}
template <class T>
ir::ValuesOf<T> row_max(const T& value, SourceLine where = SourceLine::here()) {
  return row_reduce(value, Reduction::maximum(), where);
}

/// The mean of a float over the row.
template <class T>
ir::ValuesOf<T> row_mean(const T& value, SourceLine where = SourceLine::here()) {
  const AnyValue own = ir::flatten(value, where).front();
  const DType dtype = own.type().scalar;
  const DType wide = dtype == DType::f64 ? dtype : DType::f32;
  const AnyValue sum = row_sum(cast(wide, own), where);
  return ir::ValuesOf<T>(cast(dtype, sum / cast(wide, row_size(where))));
}

}  // namespace variate
