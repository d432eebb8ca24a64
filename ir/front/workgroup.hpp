#pragma once

#include <functional>

#include "variate/ir/front/element.hpp"

namespace variate {

/// An array that the invocations of a workgroup share. It starts with unspecified contents.
template <Scalar T>
class Shared {
 public:
  Shared(std::string_view name, u32 size, SourceLine where = SourceLine::here())
      : array_(AnyArray::shared(name, dtype_of<T>(), size, where)) {}

  Element<T> operator[](const Index& index) const { return {array_, index}; }

 private:
  AnyArray array_;
};

/// Waits for the whole workgroup, which then sees all that it has stored. Every invocation must
/// reach it, so it cannot be in a branch or a loop that depends on the invocation.
void barrier(SourceLine where = SourceLine::here());

namespace ir {

// Internal: the untyped halves of the two functions below.

using Combine = std::function<AnyValue(AnyValue, AnyValue)>;

AnyValue reduce_workgroup(const Located& value, const Combine& combine);
AnyValue scan_workgroup(const Located& value, const Combine& combine);

template <class T, class Function>
Combine erase_types(const Function& combine) {
  return [&](AnyValue a, AnyValue b) { return Value<T>(combine(Value<T>(a), Value<T>(b))).any(); };
}

}  // namespace ir

// These two contain barriers. `combine` must be associative, as far as rounding lets it. The order
// of combining depends on the workgroup's size alone, so floats give the same bits on every device.

/// Combines the values of the whole workgroup, and gives every invocation the result.
template <class T, class Function>
Value<T> workgroup_reduce(const Value<T>& value, const Function& combine,
                          SourceLine where = SourceLine::here()) {
  return Value<T>(ir::reduce_workgroup({value.any(), where}, ir::erase_types<T>(combine)));
}

/// An inclusive scan, which combines the values of all invocations up to and including this one.
template <class T, class Function>
Value<T> workgroup_scan(const Value<T>& value, const Function& combine,
                        SourceLine where = SourceLine::here()) {
  return Value<T>(ir::scan_workgroup({value.any(), where}, ir::erase_types<T>(combine)));
}

}  // namespace variate
