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
/// reach it, so it cannot stand in a branch or a loop that depends on the invocation.
void barrier(SourceLine where = SourceLine::here());

namespace ir {

using Combine = std::function<AnyValue(AnyValue, AnyValue)>;

AnyValue reduce_workgroup(const Located& value, const Combine& combine);
AnyValue scan_workgroup(const Located& value, const Combine& combine);

template <class T, class Function>
Combine erase_types(const Function& combine) {
  return [&](AnyValue a, AnyValue b) { return Value<T>(combine(Value<T>(a), Value<T>(b))).any(); };
}

}  // namespace ir

// These two hold barriers. `combine` must be associative, as far as rounding lets it. The order of
// combining depends on the workgroup's size alone, so floats give the same bits on every device.

/// All of the workgroup's values combined, for every invocation.
template <class T, class Function>
Value<T> workgroup_reduce(const Value<T>& value, const Function& combine,
                          SourceLine where = SourceLine::here()) {
  return Value<T>(ir::reduce_workgroup({value.any(), where}, ir::erase_types<T>(combine)));
}

/// The values of the invocations up to this one combined, its own included.
template <class T, class Function>
Value<T> workgroup_scan(const Value<T>& value, const Function& combine,
                        SourceLine where = SourceLine::here()) {
  return Value<T>(ir::scan_workgroup({value.any(), where}, ir::erase_types<T>(combine)));
}

}  // namespace variate
